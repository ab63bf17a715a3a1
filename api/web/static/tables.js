import { typed, useGet } from "./hooks.js";
import { counted, Failure } from "./parts.js";
import { html, useEffect, useState } from "./vendor/libraries.min.js";

/** @param {{table: Table}} props */
function TableCard({ table }) {
  const [open, setOpen] = useState(false);
  const facts = [
    table.kind !== "table" && table.kind,
    table.row_estimate !== null && `about ${counted(table.row_estimate, "row")}`,
    counted(table.columns.length + (table.omitted_columns ?? 0), "column"),
    table.owner && `Owner: ${table.owner}`,
    table.freshness && `Freshness: ${table.freshness}`,
  ];
  const columns = () => html`<div class="rows" tabindex="0"><table>
    <thead><tr><th>Column</th><th>Type</th><th>About</th></tr></thead>
    <tbody>${table.columns.map(
      (column) => html`<tr>
        <td><code>${column.sql_name}</code></td><td class="faint">${column.type}</td>
        <td class="prose">${column.description} <span class="faint">${column.common_values?.join(", ")}</span></td>
      </tr>`,
    )}</tbody>
  </table></div>`;
  return html`<details class="card table" onToggle=${(/** @type {ToggleEvent} */ event) => setOpen(event.newState === "open")}>
    <summary><div>
      <strong>${table.sql_name}</strong>
      ${table.description && html`<p>${table.description}</p>`}
      <small>${facts.filter(Boolean).join(" · ")}</small>
    </div></summary>
    ${open && columns()}
  </details>`;
}

export function Tables() {
  const [text, setText] = useState("");
  const [query, setQuery] = useState("");
  useEffect(() => {
    const timer = setTimeout(() => setQuery(text.trim()), 150);
    return () => clearTimeout(timer);
  }, [text]);
  const found = useGet(`/v1/tables?limit=${query ? 20 : 100}&q=${encodeURIComponent(query)}`);
  /** @type {{tables?: Table[], total?: number}} */
  const { tables, total = 0 } = found.data ?? {};
  return html`<div class="scroll"><div class="column">
    <h1>Tables</h1>
    <p class="faint" role="status">
      ${tables ? `You can read ${counted(total, "table")}.` : "Loading…"}
      ${tables && !query && tables.length < total && ` These are the first ${tables.length}; search for the others.`}
    </p>
    <div class="inline">
      <input type="search" aria-label="Search tables" placeholder="Search by name, column, value or topic"
        onInput=${(/** @type {Event} */ event) => setText(typed(event))} />
    </div>
    <${Failure} error=${found.error} retry=${found.reload} />
    ${query && tables?.length === 0 && html`<p class="empty">No table matches. Search takes whole words.</p>`}
    ${tables?.map((table) => html`<${TableCard} key=${table.sql_name} table=${table} />`)}
  </div></div>`;
}
