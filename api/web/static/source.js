import { call } from "./api.js";
import { Dialog } from "./dialogs.js";
import { Governed } from "./governed.js";
import { useLoad } from "./hooks.js";
import { Failure } from "./parts.js";
import { Notes, SQL } from "./query.js";
import { Rows } from "./rows.js";
import { html, useEffect } from "./vendor/libraries.min.js";

/** @param {Figure} figure @param {Query} [query] */
function explain({ status, formula, query_id: id, row, column = 0, metric }, query) {
  if (status === "untraced") return "No result bears it out for what it is said of. Do not rely on it.";
  if (status === "given") return "It comes from the question or the team's definitions. Nothing has checked it.";
  if (status === "derived") return html`Computed as <code>${formula}</code>`;
  if (row === undefined) return `It is the number of rows of ${id}.`;
  const where = query ? `, column ${query.columns[column].name}` : "";
  const trust = metric
    ? "Code compiled the SQL from the team's definition."
    : "Whether the SQL is right is for you to judge.";
  return `It is in row ${row + 1} of ${id}${where}. ${trust}`;
}

/**
 * Shows where a figure comes from. A query of an earlier turn is fetched.
 * @param {{figure: Figure, queries: Query[], base: string, close: () => void}} props
 */
export function Source({ figure, queries, base, close }) {
  const path = `${base}/queries/${figure.query_id}`;
  const atHand = queries.find((query) => query.id === figure.query_id);
  const earlier = useLoad(async () => (atHand || !figure.query_id ? undefined : call("GET", path)), []);
  /** @type {Query | undefined} */
  const query = atHand ?? earlier.data;
  useEffect(() => {
    document.querySelector("dialog mark")?.scrollIntoView({ block: "center", inline: "center" });
  }, [query]);
  const title = html`${figure.text} <span class="badge ${figure.status}">${figure.status}</span>`;
  return html`<${Dialog} title=${title} close=${close}>
    <p>${explain(figure, query)}</p>
    <${Failure} error=${earlier.error} retry=${earlier.reload} />
    ${
      query &&
      html`${figure.metric && html`<${Governed} queries=${[query]} />`}
      <${Notes} query=${query} />
      <div class="card"><${Rows} query=${query} path=${path} marked=${figure} /><${SQL} sql=${query.sql} /></div>`
    }
  <//>`;
}
