import { download } from "./api.js";
import { onSubmit, typed, useAction } from "./hooks.js";
import { Copy, capitalized, counted, Failure } from "./parts.js";
import { hljs, html, useMemo, useState } from "./vendor/libraries.min.js";

/** @param {Query} query */
export function describeResult({ error, row_count: count, truncated, tables }) {
  if (error) return "failed";
  return `${truncated ? "more than " : ""}${counted(count, "row")}${tables.length ? ` from ${tables.join(", ")}` : ""}`;
}

/** The highlighter escapes all that it is given. @param {{sql: string}} props */
export function SQL({ sql }) {
  const highlighted = useMemo(() => hljs.highlight(sql.trim(), { language: "sql" }).value, [sql]);
  return html`<pre class="sql" tabindex="0" dangerouslySetInnerHTML=${{ __html: highlighted }} />`;
}

/** @param {{query: Query}} props */
function Unchecked({ query: { id, error, checks, checks_reason: reason } }) {
  if (error || checks === "done") return null;
  return html`<div class="notice"><span>
    <strong>${id} was ${checks === "partial" ? "only partly" : "not"} checked: </strong>${reason}.
  </span></div>`;
}

/** @param {{query: Query}} props */
export const Notes = ({ query }) => html`<${Warnings} query=${query} /><${Unchecked} query=${query} />`;

/** @param {{query: Query}} props */
const Warnings = ({ query }) =>
  query.notes.map(
    ({ code, message }) => html`<div class="notice warn"><span>
      <strong>${capitalized(code.replaceAll("_", " "))} in ${query.id}. </strong>
      ${message.split("`").map((part, i) => (i % 2 ? html`<code>${part}</code>` : part))}
    </span></div>`,
  );

const collator = new Intl.Collator(undefined, { numeric: true });

/** @param {{query: Query, marked?: {row?: number, column?: number}}} props */
export function Rows({ query, marked }) {
  const [order, setOrder] = useState({ column: -1, sign: 1 });
  const numeric = query.columns.map(({ kind }) => kind === "number");
  const rows = query.rows.map((cells, place) => ({ cells, place }));
  if (order.column >= 0) {
    rows.sort((first, second) => {
      const [a, b] = [first.cells[order.column], second.cells[order.column]];
      if (a === null || b === null) return Number(a === null) - Number(b === null);
      return order.sign * ((numeric[order.column] && Number(a) - Number(b)) || collator.compare(a, b));
    });
  }
  /** @param {number} column */
  const sort = (column) => setOrder({ column, sign: column === order.column ? -order.sign : 1 });
  const direction = order.sign > 0 ? "ascending" : "descending";
  return html`<div class="rows" tabindex="0" role="region" aria-label="Rows of ${query.id}"><table>
    <thead><tr>${query.columns.map(
      ({ name }, i) => html`<th class=${numeric[i] ? "number" : ""} aria-sort=${i === order.column ? direction : null}>
        <button onClick=${() => sort(i)}>${name}</button>
      </th>`,
    )}</tr></thead>
    <tbody>${rows.map(
      ({ cells, place }) =>
        html`<tr>${cells.map((cell, i) => {
          const content = cell ?? html`<span class="faint">NULL</span>`;
          return html`<td class=${numeric[i] ? "number" : ""}>${place === marked?.row && i === marked.column ? html`<mark>${content}</mark>` : content}</td>`;
        })}</tr>`,
    )}</tbody>
  </table></div>`;
}

/** @param {{sql: string, run: (sql: string) => Promise<void>, close: () => void}} props */
function Editor({ sql, run, close }) {
  const [edited, setEdited] = useState(sql.trim());
  const action = useAction();
  const submit = () => action.run(() => run(edited).then(close));
  const focus = useMemo(() => (/** @type {HTMLElement | null} */ element) => element?.focus(), []);
  /** @param {KeyboardEvent} event */
  const onKeyDown = (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && submit();
  return html`<form class="editor" onSubmit=${onSubmit(submit)}>
    <textarea ref=${focus} aria-label="SQL" spellcheck=${false} rows=${edited.split("\n").length + 1} value=${edited}
      onInput=${(/** @type {Event} */ event) => setEdited(typed(event))} onKeyDown=${onKeyDown} />
    <${Failure} error=${action.error} />
    <div class="actions"><button class="primary">Run</button><button type="button" onClick=${close}>Cancel</button></div>
  </form>`;
}

/** @param {{query: Query, turn: Investigation, run: (sql: string) => Promise<void>}} props */
export function QueryCard({ query, turn, run }) {
  // Where there is nothing else to see, the result is the answer.
  const isTheAnswer = Boolean(turn.sql || (turn.error && query.error));
  const [open, setOpen] = useState(isTheAnswer);
  const [editing, setEditing] = useState(false);
  const exporting = useAction();
  const csv = `/v1/investigations/${turn.id}/queries/${query.id}/csv?partial=true`;
  const body = () => html`
    ${editing && html`<${Editor} sql=${query.sql} run=${run} close=${() => setEditing(false)} />`}
    ${!editing && !turn.sql && html`<${SQL} sql=${query.sql} />`}
    ${query.error ? html`<pre class="notice bad">${query.error.message}</pre>` : html`<${Rows} query=${query} />`}
    <div class="actions">
      <${Copy} label="Copy SQL" text=${query.sql} />
      <button class="quiet" onClick=${() => setEditing(true)}>Edit and run</button>
      ${
        !query.error &&
        html`<button class="quiet" onClick=${() => exporting.run(() => download(csv))}>
          ${query.truncated ? `CSV of the first ${counted(query.row_count, "row")}` : "CSV"}
        </button>`
      }
      ${query.rows.length < query.row_count && html`<span class="faint">Showing and sorting the first ${query.rows.length}</span>`}
    </div>
    <${Failure} error=${exporting.error} />`;
  return html`<details open=${open} onToggle=${(/** @type {ToggleEvent} */ event) => setOpen(event.newState === "open")}>
    <summary class=${query.error ? "failed" : ""}>
      <strong>${query.id}</strong><span>${capitalized(describeResult(query))}</span><small>${query.duration_ms} ms</small>
    </summary>
    ${open && body()}
  </details>`;
}
