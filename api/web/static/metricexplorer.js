import { hasStatus } from "./api.js";
import { navigate, onSubmit, onValue, useAction } from "./hooks.js";
import { Failure, Link, Tabs } from "./parts.js";
import { sessionsChanged, submit } from "./submit.js";
import { isOpen, Turn } from "./turn.js";
import { html, useState } from "./vendor/libraries.min.js";

const DAY_MS = 86_400_000;
/** A chart by a dimension alone shows its largest values, since more bars could not be read. */
const MAX_BARS = 30;

/** @param {number} time */
const isoDay = (time) => new Date(time).toISOString().slice(0, 10);

function lastFullWeek() {
  const now = new Date();
  const monday = Date.UTC(now.getFullYear(), now.getMonth(), now.getDate() - ((now.getDay() + 6) % 7));
  return { start: isoDay(monday - 7 * DAY_MS), end: isoDay(monday - DAY_MS) };
}

/** As many whole months, or else as many days, right before a period. @param {Period} period @returns {Period} */
function periodBefore({ start, end }) {
  const [first, next] = [new Date(start), new Date(Date.parse(end) + DAY_MS)];
  if (!(first < next)) return { start: "", end: "" };
  const months = 12 * (next.getUTCFullYear() - first.getUTCFullYear()) + next.getUTCMonth() - first.getUTCMonth();
  const earlier =
    first.getUTCDate() === 1 && next.getUTCDate() === 1
      ? Date.UTC(first.getUTCFullYear(), first.getUTCMonth() - months)
      : 2 * first.getTime() - next.getTime();
  return { start: isoDay(earlier), end: isoDay(first.getTime() - DAY_MS) };
}

/** @param {{label: string, value: string, set: (value: string) => void, none: string, options: string[]}} props */
const Choice = ({ label, value, set, none, options }) => html`<label>${label}
  <select aria-label=${label} value=${value} onChange=${onValue(set)}>
    <option value="">${none}</option>
    ${options.map((option) => html`<option value=${option}>${option}</option>`)}
  </select>
</label>`;

/** @param {{label: string, period: Period, set: (period: Period) => void, required?: boolean}} props */
const Dates = ({ label, period, set, required }) => html`<fieldset><legend>${label}</legend>
  <input type="date" aria-label="${label}: first day" required=${required} value=${period.start}
    onInput=${onValue((start) => set({ ...period, start }))} />
  <input type="date" aria-label="${label}: last day" required=${required} value=${period.end}
    onInput=${onValue((end) => set({ ...period, end }))} />
</fieldset>`;

/** @typedef {{metric: Metric, ask: (query: MetricQuery) => void}} FormProps */

/** @param {Metric} metric */
const grainsOf = ({ dimensions }) => dimensions.find(({ name }) => name === "metric_time")?.grains ?? [];

/** @param {Metric} metric */
const segmentsOf = ({ dimensions }) => dimensions.filter(({ type }) => type !== "time").map(({ name }) => name);

/** @param {FormProps} props */
function ChartForm({ metric, ask }) {
  const grains = grainsOf(metric);
  const [grain, setGrain] = useState(grains.includes("month") ? "month" : (grains[0] ?? ""));
  const [dimension, setDimension] = useState("");
  const [period, setPeriod] = useState({ start: "", end: "" });
  const groups = [grain && `metric_time__${grain}`, dimension].filter(Boolean);
  const largest = dimension && !grain ? { order_by: [`-${metric.name}`], limit: MAX_BARS } : {};
  return html`<form class="explorer" onSubmit=${onSubmit(() => ask({ metrics: [metric.name], group_by: groups, ...period, ...largest }))}>
    ${grains.length > 0 && html`<${Choice} label="Grain" value=${grain} set=${setGrain} none="all together" options=${grains} />`}
    <${Choice} label="Dimension" value=${dimension} set=${setDimension} none="none" options=${segmentsOf(metric)} />
    ${grains.length > 0 && html`<${Dates} label="Dates" period=${period} set=${setPeriod} />`}
    <button class="primary">Show</button>
  </form>`;
}

/** @param {FormProps} props */
function CompareForm({ metric, ask }) {
  const [period, setPeriod] = useState(lastFullWeek);
  const [chosen, choose] = useState(/** @type {Period | undefined} */ (undefined));
  const [dimension, setDimension] = useState("");
  const earlier = chosen ?? periodBefore(period);
  const query = { metrics: [metric.name], group_by: dimension ? [dimension] : [], ...period, compare_to: earlier };
  return html`<form class="explorer" onSubmit=${onSubmit(() => ask(query))}>
    <${Dates} label="Period" period=${period} set=${setPeriod} required />
    <${Dates} label="Against" period=${earlier} set=${choose} required />
    <${Choice} label="Dimension" value=${dimension} set=${setDimension} none="search them all" options=${segmentsOf(metric)} />
    <button class="primary">Explain</button>
  </form>`;
}

/** What is asked here goes into one session, of which only the latest answer is shown. @param {{metric: Metric}} props */
export function MetricExplorer({ metric }) {
  const [view, setView] = useState("chart");
  const [turn, setTurn] = useState(/** @type {Investigation | undefined} */ (undefined));
  const turnsView = turn?.metric_query?.compare_to ? "compare" : "chart";
  const asking = useAction();
  /** @param {unknown} error */
  function unlessGone(error) {
    if (!hasStatus(error, 404)) throw error;
    setTurn(undefined);
  }
  /** @param {object} body */
  async function start(body) {
    // A session's turns run one at a time, and this one should not wait for a slow one that it replaces.
    const session = turn && !isOpen(turn) ? turn.session_id : undefined;
    const started = await submit({ ...body, session_id: session }).catch((error) =>
      hasStatus(error, 404) ? submit(body) : Promise.reject(error),
    );
    sessionsChanged();
    return started;
  }
  /** @param {MetricQuery} query */
  const ask = (query) => asking.run(() => start({ metric_query: query }).then(setTurn));
  /** @param {object} body */
  const followUp = (body) => start(body).then((started) => navigate(`/sessions/${started.session_id}`));

  const views = { chart: "Chart", compare: "Compare and explain" };
  return html`
    ${grainsOf(metric).length > 0 && html`<div class="inline"><${Tabs} label="View" options=${views} chosen=${view} choose=${setView} /></div>`}
    <${view === "chart" ? ChartForm : CompareForm} metric=${metric} ask=${ask} />
    <${Failure} ...${asking} />
    ${
      turn &&
      turnsView === view &&
      html`<${Turn} key=${turn.id} turn=${turn} isCurrent=${isOpen(turn)} update=${setTurn} followUp=${followUp}
        unlessGone=${unlessGone} />
      <p><${Link} href="/sessions/${turn.session_id}">Ask a follow-up<//></p>`
    }`;
}
