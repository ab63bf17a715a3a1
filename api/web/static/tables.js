import { call } from "./api.js";
import { onToggle, onValue, useLoad, useSettled } from "./hooks.js";
import { counted, Failure } from "./parts.js";
import { html, useState } from "./vendor/libraries.min.js";

const TABLES_A_PAGE = 20;
/** How many matching columns a closed card names. */
const NAMED_COLUMNS = 6;

/** @param {string[]} marks */
function markerOf(marks) {
  const escaped = marks.map((mark) => mark.replace(/[^\p{L}\p{N}]/gu, "."));
  const pattern = new RegExp(`(${escaped.toSorted((a, b) => b.length - a.length).join("|") || "(?!)"})`, "iu");
  return {
    isIn: (text = "") => pattern.test(text),
    mark: (text = "") => text.split(pattern).map((part, i) => (i % 2 ? html`<mark>${part}</mark>` : part)),
  };
}

/** @param {{table: Table, marker: ReturnType<typeof markerOf>}} props */
function TableCard({ table, marker: { isIn, mark } }) {
  const [open, setOpen] = useState(false);
  const facts = [
    table.kind !== "table" && table.kind,
    table.row_estimate !== null && `about ${counted(table.row_estimate, "row")}`,
    counted(table.columns.length + (table.omitted_columns ?? 0), "column"),
    table.owner && `Owner: ${table.owner}`,
    table.freshness && `Freshness: ${table.freshness}`,
  ];
  const matching = table.columns
    .filter(({ sql_name: name, description, common_values: values = [] }) => [name, description, ...values].some(isIn))
    .map((column) => column.sql_name);
  const named = matching.slice(0, NAMED_COLUMNS).join(", ") + (matching.length > NAMED_COLUMNS ? ", …" : "");
  const columns = () => html`<div class="rows" tabindex="0"><table>
    <thead><tr><th>Column</th><th>Type</th><th>About</th></tr></thead>
    <tbody>${table.columns.map(
      (column) => html`<tr>
        <td><code>${mark(column.sql_name)}</code></td><td class="faint">${column.type}</td>
        <td class="prose">
          ${mark(column.description)} <span class="faint">${mark(column.common_values?.join(", "))}</span>
        </td>
      </tr>`,
    )}</tbody>
  </table></div>`;
  return html`<details class="card table" onToggle=${onToggle(setOpen)}>
    <summary><div>
      <strong>${mark(table.sql_name)}</strong>
      ${table.description && html`<p>${mark(table.description)}</p>`}
      <small>${facts.filter(Boolean).join(" · ")}</small>
      ${named && html`<small>Matches in ${mark(named)}</small>`}
    </div></summary>
    ${open && columns()}
  </details>`;
}

export function Tables() {
  const [text, setText] = useState("");
  const query = useSettled(text.trim());
  const [place, setPlace] = useState({ query, offset: 0 });
  const wanted = place.query === query ? place.offset : 0;
  const found = useLoad(async () => {
    const path = `/v1/tables?matching=true&limit=${TABLES_A_PAGE}&offset=${wanted}&q=${encodeURIComponent(query)}`;
    return { ...(await call("GET", path)), offset: wanted };
  }, [query, wanted]);
  /** @type {{tables?: Table[], total?: number, offset?: number, matches?: {count: number, marks?: string[]}}} */
  const { tables, total = 0, offset = 0, matches } = found.data ?? {};
  const count = matches?.count ?? total;
  const end = offset + (tables?.length ?? 0);
  const marker = markerOf(matches?.marks ?? []);
  const summary = matches
    ? `${count.toLocaleString("en")} of ${counted(total, "table")} ${count === 1 ? "matches" : "match"}.`
    : `You can read ${counted(total, "table")}.`;
  /** @param {string} label @param {number} to @param {boolean} disabled */
  const turn = (label, to, disabled) =>
    html`<button disabled=${disabled} onClick=${() => setPlace({ query, offset: to })}>${label}</button>`;
  return html`<div class="scroll"><div class="column">
    <h1>Tables</h1>
    <p class="faint" role="status">${tables ? summary : "Loading…"}</p>
    <div class="inline">
      <input type="search" aria-label="Search tables" placeholder="Search by name, column, value or topic"
        onInput=${onValue(setText)} />
    </div>
    <${Failure} error=${found.error} retry=${found.reload} />
    ${
      (offset > 0 || end < count) &&
      html`<div class="choices pages">
        <p class="faint">${offset + 1} to ${end} of ${count.toLocaleString("en")}</p>
        ${turn("Previous", Math.max(0, offset - TABLES_A_PAGE), offset === 0)}${turn("Next", end, end >= count)}
      </div>`
    }
    ${matches?.count === 0 && html`<p class="empty">No table has those words.</p>`}
    ${tables?.map((table) => html`<${TableCard} key=${table.sql_name} table=${table} marker=${marker} />`)}
  </div></div>`;
}
