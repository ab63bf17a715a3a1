import { onValue, useGet } from "./hooks.js";
import { Failure, Tabs } from "./parts.js";
import { isAdmin, me } from "./signin.js";
import { html, useState } from "./vendor/libraries.min.js";

const DAY_MS = 86_400_000;

/** @param {number} count */
const whole = (count) => count.toLocaleString("en");

/** @param {number} cost */
const amount = (cost) =>
  cost > 0 && cost < 0.01
    ? cost.toLocaleString("en", { maximumSignificantDigits: 2 })
    : cost.toLocaleString("en", { minimumFractionDigits: 2, maximumFractionDigits: 2 });

/** @param {Spending[]} rows */
function totalOf(rows) {
  /** @param {(row: Spending) => number} of */
  const sum = (of) => rows.reduce((total, row) => total + of(row), 0);
  return {
    calls: sum((row) => row.model_calls),
    tokens: sum((row) => row.input_tokens + row.output_tokens),
    cost: sum((row) => row.cost ?? 0),
  };
}

/** @param {{share: number}} props */
const Bar = ({ share }) => html`<span class="track"><i style=${{ width: `${100 * Math.min(1, share)}%` }} /></span>`;

/** @param {{report: UsageReport}} props */
function Budget({ report: { usage, end, budget } }) {
  const { tokens } = totalOf(
    usage.filter(({ day, team, user }) => day === end && team === me().team && user === me().user),
  );
  if (budget.daily_tokens === 0)
    return html`<div class="card meter">You have used ${whole(tokens)} tokens today.</div>`;
  const resets = new Date(budget.resets_at).toLocaleTimeString("en-GB", { timeStyle: "short" });
  return html`
    <div class="card meter">
      <p>You have used <strong>${whole(tokens)}</strong> of your ${whole(budget.daily_tokens)} tokens today.</p>
      <${Bar} share=${budget.spent ? 1 : tokens / budget.daily_tokens} />
      <small>The budget starts afresh at ${resets} by your clock.</small>
    </div>
    ${budget.spent && html`<div class="notice warn">It is spent: no new questions until then. SQL still runs.</div>`}`;
}

/** @type {Record<string, (row: Spending) => string>} */
const groupings = {
  Day: (row) => row.day,
  Team: (row) => row.team,
  User: (row) => `${row.email ?? row.user} · ${row.team}`,
};

/** @param {{report: UsageReport, by: string}} props */
function Totals({ report: { usage, currency }, by }) {
  const groups = [...Map.groupBy(usage, groupings[by])].map(([name, rows]) => ({ name, ...totalOf(rows) }));
  if (by !== "Day") groups.sort((a, b) => b.tokens - a.tokens);
  const most = Math.max(1, ...groups.map((group) => group.tokens));
  /** @param {ReturnType<typeof totalOf>} total */
  const numbers = ({ calls, tokens, cost }) => html`
    <td class="number">${whole(tokens)}</td><td class="number detail">${whole(calls)}</td>
    ${currency && html`<td class="number">${amount(cost)}</td>`}`;
  return html`<div class="card usage"><div class="rows" tabindex="0"><table>
    <thead><tr>
      <th>${by}</th><th class="share" /><th class="number">Tokens</th><th class="number detail">Model calls</th>
      ${currency && html`<th class="number">Cost (${currency})</th>`}
    </tr></thead>
    <tbody>${groups.map(
      (group) => html`<tr>
        <td class="prose">${group.name}</td><td class="share"><${Bar} share=${group.tokens / most} /></td>
        ${numbers(group)}
      </tr>`,
    )}</tbody>
    <tfoot><tr><td>In all</td><td class="share" />${numbers(totalOf(usage))}</tr></tfoot>
  </table></div></div>`;
}

export function Usage() {
  const [days, setDays] = useState("30");
  const [by, setBy] = useState("Day");
  const start = new Date(Date.now() - (Number(days) - 1) * DAY_MS).toISOString().split("T")[0];
  const { data: report, error, reload } = useGet(`/v1/usage?start=${start}`);
  const tabs = { Day: "By day", Team: "By team", User: "By user" };
  return html`<div class="scroll"><div class="column">
    <h1>Usage</h1>
    <p class="faint">
      What ${isAdmin() ? "everyone's" : "your"} questions on this warehouse have spent. Days are in UTC.
    </p>
    <${Failure} error=${error} retry=${reload} />
    ${report && html`<${Budget} report=${report} />`}
    <div class="inline">
      ${isAdmin() && html`<${Tabs} label="Add up" options=${tabs} chosen=${by} choose=${setBy} />`}
      <select aria-label="Period" value=${days} onChange=${onValue(setDays)}>
        ${["7", "30", "90", "365"].map((count) => html`<option value=${count}>Last ${count} days</option>`)}
      </select>
    </div>
    ${report?.usage.length === 0 && html`<p class="empty">The model has not been asked in this time.</p>`}
    ${report?.usage.length > 0 && html`<${Totals} report=${report} by=${by} />`}
  </div></div>`;
}
