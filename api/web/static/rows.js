import { call } from "./api.js";
import { useAction } from "./hooks.js";
import { counted, Failure } from "./parts.js";
import { sortedPlaces } from "./sorting.js";
import { html, useMemo, useState } from "./vendor/libraries.min.js";

const SHOWN_ROWS = 100;
/** A cell with more characters than this wraps. */
const LONG_CELL = 60;

/** @param {{cell: string | null, isNumber: boolean, isMarked: boolean}} props */
function Cell({ cell, isNumber, isMarked }) {
  const content = cell ?? html`<span class="faint">NULL</span>`;
  const isLong = (cell?.length ?? 0) > LONG_CELL;
  return html`<td class="${isNumber ? "number" : ""} ${isLong ? "long" : ""}">
    ${isMarked ? html`<mark>${content}</mark>` : content}
  </td>`;
}

/**
 * Shows a result's first rows. Sorting fetches all that were kept, so that the top row is the true one.
 * @param {{query: Query, path?: string, marked?: {row?: number, column?: number}}} props
 * Without the query's path, only a result that is all here can be sorted.
 */
export function Rows({ query, path, marked }) {
  const [sorted, setSorted] = useState({ query, column: -1, sign: 1 });
  const sorting = useAction();
  const isWhole = sorted.query.rows.length >= query.row_count;
  /** @param {number} column */
  const sort = (column) =>
    sorting.run(async () => {
      const whole = isWhole || !path ? sorted.query : await call("GET", path);
      setSorted({ query: whole, column, sign: column === sorted.column ? -sorted.sign : 1 });
    });
  const places = useMemo(
    () => (sorted.column < 0 ? [...query.rows.keys()] : sortedPlaces(sorted.query, sorted.column, sorted.sign)),
    [sorted],
  ).slice(0, SHOWN_ROWS);

  const numeric = query.columns.map(({ kind }) => kind === "number");
  const direction = sorted.sign > 0 ? "ascending" : "descending";
  const all = counted(query.row_count, query.truncated ? "kept row" : "row");
  const unkept = query.truncated && sorted.column >= 0 ? " More exist, so use ORDER BY for the true order." : "";
  return html`
    <div class="rows" tabindex="0" role="region" aria-label="Rows of ${query.id}" aria-busy=${sorting.busy}><table>
      <thead><tr>${query.columns.map(
        (
          { name },
          i,
        ) => html`<th class=${numeric[i] ? "number" : ""} aria-sort=${i === sorted.column ? direction : null}>
          ${isWhole || path ? html`<button type="button" onClick=${() => sort(i)}>${name}</button>` : name}
        </th>`,
      )}</tr></thead>
      <tbody>${places.map(
        (place) =>
          html`<tr>${sorted.query.rows[place].map((cell, i) => {
            const isMarked = place === marked?.row && i === marked.column;
            return html`<${Cell} cell=${cell} isNumber=${numeric[i]} isMarked=${isMarked} />`;
          })}</tr>`,
      )}</tbody>
    </table></div>
    ${
      (places.length < query.row_count || unkept) &&
      html`<p class="faint">The first ${places.length} of ${all}${sorted.column >= 0 && ", all sorted"}.${unkept}</p>`
    }
    <${Failure} ...${sorting} />`;
}
