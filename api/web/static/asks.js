import { metricQueryInWords } from "./governed.js";
import { onValue } from "./hooks.js";
import { SQL } from "./query.js";
import { Select } from "./timing.js";
import { html } from "./vendor/libraries.min.js";

const DAY_MS = 86_400_000;
const UNITS = ["day", "week", "month", "quarter", "year"];
const GRAINS = ["day", "week", "month"];

/**
 * The period that moves with a schedule, and is as long as a query's own. Without it, every run would give the same
 * numbers. A query with an open end needs none.
 * @param {MetricQuery} query @returns {LatestPeriod | undefined}
 */
function latestLike({ start, end }) {
  if (!start || !end) return undefined;
  const [first, next] = [new Date(start), new Date(Date.parse(end) + DAY_MS)];
  const days = (next.getTime() - first.getTime()) / DAY_MS;
  if (first.getUTCDate() === 1 && next.getUTCDate() === 1) {
    const months = 12 * (next.getUTCFullYear() - first.getUTCFullYear()) + next.getUTCMonth() - first.getUTCMonth();
    if (months === 12 && first.getUTCMonth() === 0) return { last: 1, unit: "year" };
    if (months === 3 && first.getUTCMonth() % 3 === 0) return { last: 1, unit: "quarter" };
    return { last: months, unit: "month" };
  }
  return first.getUTCDay() === 1 && days % 7 === 0 ? { last: days / 7, unit: "week" } : { last: days, unit: "day" };
}

/** The grain of a result with the columns that a scan reads, if it has them. @param {Query} [query] */
function grainOfSeries(query) {
  const names = query?.columns.map(({ name }) => name.toLowerCase()) ?? [];
  if (!query || !names.includes("date") || !names.includes("value")) return undefined;
  const days = query.rows.map((row) => Date.parse(row[names.indexOf("date")] ?? "") / DAY_MS).sort((a, b) => a - b);
  const step = Math.min(...days.slice(1).map((day, i) => day - days[i]));
  if (step >= 28) return "month";
  return step >= 7 ? "week" : "day";
}

/** The ways in which an answer can be repeated, the likeliest first. @param {Investigation} turn @returns {Way[]} */
export function waysToRepeat({ question, sql, metric_query: query, scan, queries = [] }) {
  const watch = "Watch it, and tell me only of something unusual";
  if (scan) {
    const grain = scan.grain ?? grainOfSeries(scan.sql ? queries[0] : undefined);
    return [{ label: watch, ask: { scan: { sql: scan.sql, metric: scan.metric, where: scan.where, grain } } }];
  }
  /** @type {Way[]} */
  const ways = [];
  if (question) ways.push({ label: "Ask the question again", ask: { question } });
  if (query) ways.push({ label: "Send these numbers", ask: { metric_query: query, period: latestLike(query) } });
  if (query?.metrics?.length === 1) {
    const grain = GRAINS.find((grain) => query.group_by?.includes(`metric_time__${grain}`)) ?? "day";
    ways.push({ label: watch, ask: { scan: { metric: query.metrics[0], where: query.where, grain } } });
  }

  // A run has a session of its own, without this one's files and results.
  const last = queries.findLast(({ error }) => !error);
  if (query || !last || last.scratch) return ways;
  const label = question ? "Run its last query again, with no model" : "Run this query again";
  ways.push({ label, ask: { sql: sql ?? last.sql } });
  const grain = grainOfSeries(last);
  return grain ? [...ways, { label: watch, ask: { scan: { sql: sql ?? last.sql, grain } } }] : ways;
}

/** @param {LatestPeriod} period */
const periodInWords = ({ last, unit }) =>
  last === 1 ? `the last complete ${unit}` : `the last ${last} complete ${unit}s`;

/** @param {MetricQuery} query */
const withoutDates = (query) => metricQueryInWords({ ...query, start: "", end: "", compare_to: undefined });

/** @param {Scan} scan */
const seriesOf = ({ metric = "", where }) => metricQueryInWords({ metrics: [metric], where });

/** Empty for SQL, which is shown as it is. @param {Ask} ask */
export function askInWords({ question = "", metric_query: query, scan, period }) {
  if (scan?.metric) return `${seriesOf(scan)}, by ${scan.grain ?? "day"}`;
  if (!query) return question;
  if (!period) return metricQueryInWords(query);
  return `${withoutDates(query)} for ${periodInWords(period)}${query.compare_to ? ", against an earlier period" : ""}`;
}

/** @param {Ask} ask */
export function nameFor({ question, metric_query: query, scan }) {
  if (scan) return `Unusual ${scan.metric || "numbers"}`;
  return (query ? withoutDates(query) : (question ?? "")).slice(0, 60);
}

/** @param {{ask: Ask}} props */
export function AskShown({ ask }) {
  const sql = ask.sql ?? ask.scan?.sql;
  return sql ? html`<div class="card"><${SQL} sql=${sql} /></div>` : html`<p class="asked">${askInWords(ask)}</p>`;
}

/** @typedef {{ask: Ask, set: (ask: Ask) => void}} FieldProps */

/** @param {FieldProps & {query: MetricQuery}} props */
function PeriodFields({ ask, set, query }) {
  const { period } = ask;
  const own = [query.start && `from ${query.start}`, query.end && `to ${query.end}`].filter(Boolean).join(" ");
  const choices = Object.entries({ latest: "for the last", fixed: own ? `always ${own}` : "for all time" });
  /** @param {string} choice */
  const choose = (choice) =>
    set({ ...ask, period: choice === "latest" ? (latestLike(query) ?? { last: 1, unit: "week" }) : undefined });
  /** @param {Partial<LatestPeriod>} change */
  const edit = (change) => period && set({ ...ask, period: { ...period, ...change } });
  const comparison = query.compare_to && ", and so do those that it is compared with";
  const units = UNITS.map((unit) => [unit, `complete ${unit}${period?.last === 1 ? "" : "s"}`]);
  return html`<p class="asked">${withoutDates(query)}</p>
    <div class="sentence">
      <${Select} label="Dates" value=${period ? "latest" : "fixed"} set=${choose} options=${choices} />
      ${
        period &&
        html`<input type="number" aria-label="How many" required min="1" value=${period.last || ""}
          onInput=${onValue((last) => edit({ last: Number(last) }))} />
        <${Select} label="Unit" value=${period.unit} options=${units}
          set=${(/** @type {string} */ unit) => edit({ unit })} />`
      }
    </div>
    ${period && html`<small>The dates move on with each run${comparison}.</small>`}`;
}

/** @param {Scan} scan @param {string[]} metrics */
const metricOptions = (scan, metrics) => [
  ...(scan.metric ? [] : [["", "Choose a metric"]]),
  ...metrics.map((name) => [name, name]),
];

/** @param {FieldProps & {scan: Scan, metrics?: string[]}} props */
const MetricFields = ({ scan, set, metrics }) => html`<div class="sentence">
  ${
    metrics
      ? html`<${Select} label="Metric" value=${scan.metric} options=${metricOptions(scan, metrics)}
        set=${(/** @type {string} */ metric) => set({ scan: { ...scan, metric } })} />`
      : seriesOf(scan)
  }
  <${Select} label="Grain" value=${scan.grain ?? "day"} options=${GRAINS.map((grain) => [grain, `by ${grain}`])}
    set=${(/** @type {string} */ grain) => set({ scan: { ...scan, grain } })} />
</div>`;

/** @param {FieldProps & {metrics?: string[]}} props metrics are offered in place of a monitor's own. */
export function AskFields({ ask, set, metrics }) {
  if (ask.metric_query) return html`<${PeriodFields} ask=${ask} set=${set} query=${ask.metric_query} />`;
  if (ask.scan && !ask.scan.sql) return html`<${MetricFields} scan=${ask.scan} set=${set} metrics=${metrics} />`;
  if (ask.question !== undefined) {
    return html`<textarea aria-label="Question" required rows="2" value=${ask.question}
      onInput=${onValue((question) => set({ question }))} />
      <small>It is asked afresh each time, without earlier questions or files, and counts towards your budget.</small>`;
  }
  const hasDate = /'\d{4}-\d\d-\d\d/.test(ask.sql ?? ask.scan?.sql ?? "");
  return html`<${AskShown} ask=${ask} />
    ${hasDate && html`<div class="notice warn">This query names a date, which will stay the same at every run.</div>`}`;
}
