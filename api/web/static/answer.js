import { download } from "./api.js";
import { ChartImage } from "./chart.js";
import { Drivers } from "./drivers.js";
import { askedInWords, Governed } from "./governed.js";
import { useAction } from "./hooks.js";
import { Markdown, withMarkers } from "./markdown.js";
import { Copy, capitalized, counted, Failure } from "./parts.js";
import { Notes, QueryCard, SQL } from "./query.js";
import { Source } from "./source.js";
import { html, useState } from "./vendor/libraries.min.js";

/** @param {{answer: Answer}} props */
export const Question = ({ answer }) =>
  answer.sql
    ? html`<div class="question"><${SQL} sql=${answer.sql} /></div>`
    : html`<h2 class="question">${askedInWords(answer)}</h2>`;

/** What a reader must know before the answer itself. @param {{answer: Answer}} props */
function Standing({ answer: { error, sql, queries = [], status, incomplete, verified } }) {
  const isShownWithQuery = sql && queries.some((query) => query.error);
  return html`
    ${
      error &&
      !isShownWithQuery &&
      html`<div class="notice bad" role="alert"><span>${capitalized(error.message)}</span></div>`
    }
    ${status === "cancelled" && html`<p class="faint">Stopped.</p>`}
    ${incomplete && html`<div class="notice warn">This answer is incomplete: a limit stopped the work.</div>`}
    ${
      verified &&
      html`<p class="faint">
        <span class="badge">verified</span> It rests on the team's reviewed query for this question.
      </p>`
    }`;
}

/**
 * An answer with its evidence, for its owner, the reader of a link or an admin. Children come before the queries.
 * @param {Omit<Parameters<typeof QueryCard>[0], "query"> & {children?: unknown}} props
 */
export function AnswerBody({ answer, base, run, children }) {
  const { figures, queries = [], charts = [], changes = [] } = answer;
  const [figure, showFigure] = useState(/** @type {Figure | null} */ (null));
  const marked = withMarkers(answer.answer, figures);
  const at = marked.search(/^#+ *Assumptions/im);
  const [finding, assumptions] = at > 0 ? [marked.slice(0, at), marked.slice(at)] : [marked, ""];
  const untraced = figures.filter((figure) => figure.status === "untraced").length;
  /** @param {string} text */
  const prose = (text) => html`<${Markdown} text=${text} figures=${figures} showFigure=${showFigure} />`;
  return html`
    <${Standing} answer=${answer} />
    ${prose(finding)}
    ${
      untraced > 0 &&
      html`<div class="notice warn">
        ${counted(untraced, "marked figure is", "marked figures are")} not borne out by any result.
        Check before you rely on it.
      </div>`
    }
    ${queries.map((query) => html`<${Notes} query=${query} />`)}
    <${Drivers} changes=${changes} />
    ${charts.map((chart) => html`<${ChartImage} key=${chart.svg_url} chart=${chart} />`)}
    ${assumptions && html`<div class="assumptions">${prose(assumptions)}</div>`}
    <${Governed} queries=${queries} />
    ${children}
    ${
      queries.length > 0 &&
      html`<div class="card queries">${queries.map(
        (query) => html`<${QueryCard} key=${query.id} query=${query} answer=${answer} base=${base} run=${run} />`,
      )}</div>`
    }
    ${figure && html`<${Source} figure=${figure} queries=${queries} base=${base} close=${() => showFigure(null)} />`}`;
}

/** @param {Answer} answer */
function textToCopy({ answer, figures }) {
  const characters = [...answer];
  for (const { offset, text, status, condition } of figures) {
    const isMarked = status === "untraced" || (status === "given" && !condition);
    if (isMarked) characters[offset + [...text].length - 1] += ` [${status}]`;
  }
  return characters.join("");
}

/** @param {{answer: Answer, reports: Record<string, string>, children?: unknown}} props reports are paths by label. */
export function Actions({ answer, reports, children }) {
  const exporting = useAction();
  return html`
    <div class="actions">
      ${answer.answer && answer.question && html`<${Copy} label="Copy answer" text=${textToCopy(answer)} />`}
      ${Object.entries(reports).map(
        ([label, path]) =>
          html`<button class="quiet" onClick=${() => exporting.run(() => download(path))}>${label}</button>`,
      )}
      ${children}
    </div>
    <${Failure} ...${exporting} />`;
}
