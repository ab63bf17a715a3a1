import { Icon } from "./parts.js";
import { Notes, Rows, SQL } from "./query.js";
import { html, useEffect, useRef } from "./vendor/libraries.min.js";

/** @param {Figure} figure @param {Query} [query] */
function explain({ status, formula, query_id: id, row, column = 0 }, query) {
  if (status === "untraced") return "No result bears it out for what it is said of. Do not rely on it.";
  if (status === "given") return "It comes from your question or the team's definitions. Nothing has checked it.";
  if (status === "derived") return html`Computed as <code>${formula}</code>`;
  if (row === undefined) return `It is the number of rows of ${id}.`;
  return `It is in row ${row + 1} of ${id}${query ? `, column ${query.columns[column].name}` : ""}. Whether the SQL is right is for you to judge.`;
}

/** Shows where a figure comes from. @param {{figure: Figure, query?: Query, close: () => void}} props */
export function Source({ figure, query, close }) {
  const dialog = useRef(/** @type {HTMLDialogElement | null} */ (null));
  useEffect(() => {
    dialog.current?.showModal();
    dialog.current?.querySelector("mark")?.scrollIntoView({ block: "center", inline: "center" });
  }, []);
  return html`<dialog ref=${dialog} closedby="any" onClose=${close} aria-labelledby="source-title">
    <header>
      <h2 id="source-title">${figure.text} <span class="badge ${figure.status}">${figure.status}</span></h2>
      <button class="quiet" aria-label="Close" onClick=${() => dialog.current?.close()}><${Icon} name="close" /></button>
    </header>
    <p>${explain(figure, query)}</p>
    ${query && html`<${Notes} query=${query} /><div class="card"><${Rows} query=${query} marked=${figure} /><${SQL} sql=${query.sql} /></div>`}
  </dialog>`;
}
