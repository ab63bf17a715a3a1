import { call, download } from "./api.js";
import { ChartImage } from "./chart.js";
import { Drivers } from "./drivers.js";
import { useAction } from "./hooks.js";
import { Markdown, withMarkers } from "./markdown.js";
import { SavedMemories } from "./memories.js";
import { Copy, capitalized, counted, Failure } from "./parts.js";
import { Progress } from "./progress.js";
import { Notes, QueryCard, SQL } from "./query.js";
import { html, useEffect } from "./vendor/libraries.min.js";

/** @param {Investigation} turn */
export const isOpen = ({ status }) => status === "queued" || status === "running";

/** @param {Investigation} turn */
function answerToCopy({ answer, figures }) {
  const characters = [...answer];
  for (const { offset, text, status, condition } of figures) {
    const isMarked = status === "untraced" || (status === "given" && !condition);
    if (isMarked) characters[offset + [...text].length - 1] += ` [${status}]`;
  }
  return characters.join("");
}

/** @param {{turn: Investigation, submit: (body: {sql: string}) => Promise<void>, showFigure: (figure: Figure) => void}} props */
function Answer({ turn, submit, showFigure }) {
  const { figures, queries = [], charts = [], changes = [], memories_saved: memories = [] } = turn;
  const exporting = useAction();
  const marked = withMarkers(turn.answer, figures);
  const at = marked.search(/^#+ *Assumptions/im);
  const [finding, assumptions] = at > 0 ? [marked.slice(0, at), marked.slice(at)] : [marked, ""];
  const untraced = figures.filter((figure) => figure.status === "untraced").length;
  const failure = turn.error && !queries.some((query) => turn.sql && query.error) && turn.error.message;
  return html`
    ${failure && html`<div class="notice bad" role="alert"><span>${capitalized(failure)}</span></div>`}
    ${turn.status === "cancelled" && html`<p class="faint">Stopped.</p>`}
    ${turn.incomplete && html`<div class="notice warn">This answer is incomplete: a limit stopped the work.</div>`}
    ${turn.verified && html`<p class="faint"><span class="badge">verified</span> It rests on the team's reviewed query for this question.</p>`}
    <${Markdown} text=${finding} figures=${figures} showFigure=${showFigure} />
    ${untraced > 0 && html`<div class="notice warn">${counted(untraced, "marked figure is", "marked figures are")} not borne out by any result. Check before you rely on it.</div>`}
    ${queries.map((query) => html`<${Notes} query=${query} />`)}
    <${Drivers} changes=${changes} />
    ${charts.map((chart) => html`<${ChartImage} key=${chart.svg_url} chart=${chart} />`)}
    ${assumptions && html`<div class="assumptions"><${Markdown} text=${assumptions} figures=${figures} showFigure=${showFigure} /></div>`}
    ${memories.length > 0 && html`<${SavedMemories} saved=${memories} />`}
    ${
      queries.length > 0 &&
      html`<div class="card queries">
        ${queries.map((query) => html`<${QueryCard} key=${query.id} query=${query} turn=${turn} run=${(/** @type {string} */ sql) => submit({ sql })} />`)}
      </div>`
    }
    ${
      turn.answer &&
      !turn.sql &&
      html`<div class="actions">
        <${Copy} label="Copy answer" text=${answerToCopy(turn)} />
        <button class="quiet" onClick=${() => exporting.run(() => download(`/v1/investigations/${turn.id}/report`))}>Download report</button>
      </div>`
    }
    <${Failure} error=${exporting.error} />`;
}

/**
 * Only the current turn is followed, since a session's turns run one at a time.
 * @param {{isCurrent: boolean, update: (turn: Investigation) => void} & Parameters<typeof Answer>[0]} props
 */
export function Turn({ turn, isCurrent, update, submit, showFigure }) {
  const loading = useAction();
  const load = () => loading.run(async () => update(await call("GET", `/v1/investigations/${turn.id}`)));
  useEffect(() => {
    if (!isOpen(turn) && !turn.queries) load();
  }, []);
  return html`<article class="turn" aria-busy=${isOpen(turn)}>
    ${turn.sql ? html`<div class="question"><${SQL} sql=${turn.sql} /></div>` : html`<h2 class="question">${turn.question}</h2>`}
    ${isCurrent && html`<${Progress} id=${turn.id} onDone=${update} />`}
    ${!isCurrent && isOpen(turn) && html`<p class="faint">Waiting for the question above.</p>`}
    <div aria-live="polite">${!isOpen(turn) && html`<${Answer} turn=${turn} submit=${submit} showFigure=${showFigure} />`}</div>
    <${Failure} error=${loading.error} retry=${load} />
  </article>`;
}
