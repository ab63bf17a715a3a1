import { Actions, AnswerBody, Question } from "./answer.js";
import { call, hasStatus } from "./api.js";
import { Dialog } from "./dialogs.js";
import { navigate, useAction, useGet } from "./hooks.js";
import { Copy, dayOf, Failure } from "./parts.js";
import { me } from "./signin.js";
import { sessionsChanged } from "./submit.js";
import { html, useState } from "./vendor/libraries.min.js";

/** Says which results of other turns a link shows, as the server has it. @param {{turn: Answer, id: string}} props */
function Included({ turn, id }) {
  /** @type {Query[]} */
  const queries = useGet(`/v1/shares/${id}`).data?.queries ?? [];
  const earlier = queries.map((query) => query.id).filter((id) => !turn.queries?.some((own) => own.id === id));
  return earlier.length > 0 && html`<p>From earlier questions it includes ${earlier.join(", ")}, with all rows.</p>`;
}

/** @param {{turn: Investigation, shareID?: string}} props */
export function ShareButton({ turn, shareID }) {
  const [id, setID] = useState(shareID);
  const [open, setOpen] = useState(false);
  const action = useAction();
  const create = async () => setID((await call("POST", `/v1/investigations/${turn.id}/shares`)).id);
  async function revoke() {
    await call("DELETE", `/v1/shares/${id}`).catch((error) => hasStatus(error, 404) || Promise.reject(error));
    setID(undefined);
  }
  const url = `${location.origin}/shares/${id}`;
  const selectAll = (/** @type {{target: HTMLInputElement}} */ { target }) => target.select();
  const dialog = () => html`<${Dialog} small title="Share this answer" close=${() => setOpen(false)}>
    <p class="faint">
      A link shows this question, its answer and the results that it rests on, and nothing else of the session.
      It opens only for people who are signed in to warehouse <strong>${me().warehouse}</strong>, who can keep a copy.
    </p>
    ${
      id &&
      html`<${Included} turn=${turn} id=${id} />
      <div class="link">
        <input readonly aria-label="Link" value=${url} onFocus=${selectAll} /><${Copy} label="Copy link" text=${url} />
      </div>`
    }
    <${Failure} ...${action} />
    <div class="choices">
      <button class=${id ? "" : "primary"} disabled=${action.busy} onClick=${() => action.run(id ? revoke : create)}>
        ${id ? "Revoke the link" : "Create a link"}
      </button>
    </div>
  <//>`;
  return html`<button class="quiet" onClick=${() => setOpen(true)}>${id ? "Shared" : "Share"}</button>
    ${open && dialog()}`;
}

/** @param {{id: string}} props */
export function SharedAnswer({ id }) {
  const base = `/v1/shares/${id}`;
  const { data: answer, error, reload } = useGet(base);
  const copying = useAction();
  async function carryOn() {
    const session = await call("POST", `${base}/sessions`);
    sessionsChanged();
    navigate(`/sessions/${session.id}`);
  }
  const shown = () => html`<article class="turn">
    <p class="faint">Shared by ${answer.author} · asked on ${dayOf(answer.created_at)}</p>
    <${Question} answer=${answer} />
    <${AnswerBody} answer=${answer} base=${base} />
    <${Actions} answer=${answer} reports=${{ "Download report": `${base}/report` }} />
    <div class="choices">
      <p class="faint">Follow-ups go into a session of your own, which starts with these results.</p>
      <button class="primary" disabled=${copying.busy} onClick=${() => copying.run(carryOn)}>Ask a follow-up</button>
    </div>
    <${Failure} ...${copying} />
  </article>`;
  return html`<div class="scroll"><div class="column">
    <h1>A shared answer</h1>
    <${Failure} error=${error} retry=${hasStatus(error, 404) ? undefined : reload} />
    ${answer && shown()}
  </div></div>`;
}
