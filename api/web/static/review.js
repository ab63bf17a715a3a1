import { AnswerBody } from "./answer.js";
import { call } from "./api.js";
import { ConfirmDelete } from "./dialogs.js";
import { askedInWords } from "./governed.js";
import { onToggle, useAction, useGet, usePages } from "./hooks.js";
import { dayOf, Failure, Tabs } from "./parts.js";
import { SQL } from "./query.js";
import { KeepQuery, RememberForAll } from "./teach.js";
import { html, useState } from "./vendor/libraries.min.js";

/** @param {{review: Review, resolved: boolean, setResolved: (resolved: boolean) => void}} props */
function UnderReview({ review, resolved, setResolved }) {
  const base = `/v1/reviews/${review.id}`;
  /** @type {{data?: Answer, error?: Error, reload: () => void}} */
  const { data: answer, error, reload } = useGet(base);
  const resolving = useAction();
  /** @param {boolean} resolved */
  const resolve = (resolved) =>
    resolving.run(() => call("PATCH", base, { resolved }).then(() => setResolved(resolved)));
  if (!answer) return html`<section><${Failure} error=${error} retry=${reload} /></section>`;

  const onWarehouse = answer.queries?.filter((query) => !query.scratch) ?? [];
  const last = onWarehouse.findLast((query) => !query.error) ?? onWarehouse.at(-1);
  return html`<section>
    ${answer.sql && html`<div class="card"><${SQL} sql=${answer.sql} /></div>`}
    <${AnswerBody} answer=${answer} base=${base} />
    <${KeepQuery} name=${base} sql=${last?.sql.trim()} onKept=${() => resolve(true)} />
    <${RememberForAll} name=${base} onKept=${() => resolve(true)} />
    <${Failure} ...${resolving} />
    <div class="choices">
      <button onClick=${() => resolve(!resolved)}>${resolved ? "Open it again" : "Mark as resolved"}</button>
    </div>
  </section>`;
}

/** @param {{review: Review}} props */
function ReviewCard({ review }) {
  const [open, setOpen] = useState(false);
  const [resolved, setResolved] = useState(review.resolved);
  return html`<details class="card review" onToggle=${onToggle(setOpen)}>
    <summary>
      <div>
        <strong>${askedInWords(review) || "A query"}</strong>
        ${review.comment && html`<p>${review.comment}</p>`}
        <small>${review.author} · ${review.team} · ${dayOf(review.given_at)}${resolved && " · resolved"}</small>
      </div>
      <span class="badge ${review.verdict}">${review.verdict}</span>
    </summary>
    ${open && html`<${UnderReview} review=${review} resolved=${resolved} setResolved=${setResolved} />`}
  </details>`;
}

/** @param {{filter: string, none: string}} props */
function Reviews({ filter, none }) {
  const { items, more, error, reload } = usePages(`/v1/reviews?${filter}`, "reviews");
  return html`
    ${items?.length === 0 && html`<p class="empty">${none}</p>`}
    ${items?.map((review) => html`<${ReviewCard} key=${review.id} review=${review} />`)}
    <${Failure} error=${error} retry=${reload} />
    ${more && !error && html`<button class="quiet" onClick=${more}>Show older</button>`}`;
}

/** @param {{query: ReviewedQuery, onChange: () => void}} props */
function KeptCard({ query, onChange }) {
  const [isAsking, setAsking] = useState(false);
  const remove = () => call("DELETE", `/v1/reviewed-queries/${query.id}`).then(onChange);
  return html`<details class="card review">
    <summary><div>
      <strong>${query.description}</strong><small>${query.author} · ${dayOf(query.created_at)}</small>
    </div></summary>
    <${SQL} sql=${query.sql} />
    <section><div class="choices">
      <p class="faint">To change it, keep another under the same description.</p>
      <button onClick=${() => setAsking(true)}>Delete</button>
    </div></section>
    ${
      isAsking &&
      html`<${ConfirmDelete} title="Delete this reviewed query?" remove=${remove} close=${() => setAsking(false)}>
        <p>${query.description}</p>
      <//>`
    }
  </details>`;
}

function KeptQueries() {
  const { data, error, reload } = useGet("/v1/reviewed-queries");
  return html`
    <p class="faint">
      These are used beside those in the context files. <code>analyst eval --reviewed</code> tests the model on both.
    </p>
    <${Failure} error=${error} retry=${reload} />
    ${data?.reviewed_queries.map(
      (/** @type {ReviewedQuery} */ query) => html`<${KeptCard} key=${query.id} query=${query} onChange=${reload} />`,
    )}
    <${KeepQuery} name="new reviewed query" onKept=${reload} />`;
}

export function Review() {
  const [tab, setTab] = useState("open");
  const tabs = { open: "To mend", all: "All feedback", kept: "Kept queries" };
  return html`<div class="scroll"><div class="column">
    <h1>Review</h1>
    <p class="faint">Answers that people on this warehouse have marked right or wrong. You see no others.</p>
    <div class="inline"><${Tabs} label="What to show" options=${tabs} chosen=${tab} choose=${setTab} /></div>
    ${tab === "open" && html`<${Reviews} filter="verdict=wrong&open=true" none="No wrong answer is waiting." />`}
    ${tab === "all" && html`<${Reviews} filter="" none="Nobody has given feedback yet." />`}
    ${tab === "kept" && html`<${KeptQueries} />`}
  </div></div>`;
}
