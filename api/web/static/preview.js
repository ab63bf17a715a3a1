import { call } from "./api.js";
import { ChartImage } from "./chart.js";
import { useLoad } from "./hooks.js";
import { Markdown } from "./markdown.js";
import { counted, Failure } from "./parts.js";
import { Notes } from "./query.js";
import { html, useEffect } from "./vendor/libraries.min.js";

const PERIODS = 90;
const WAIT_SECONDS = 30;
/** The latest are listed, and the chart has them all. */
const MAX_LISTED = 8;

const kinds = { fall: "A fall", rise: "A rise", missing: "Missing data" };

/** @param {string} grain */
function previewStart(grain) {
  const start = new Date();
  if (grain === "month") start.setUTCMonth(start.getUTCMonth() - PERIODS, 1);
  else start.setUTCDate(start.getUTCDate() - PERIODS * (grain === "week" ? 7 : 1));
  return start.toISOString().slice(0, 10);
}

/**
 * Runs a monitor's scan over the past, where each period is judged from earlier ones only, as it would have been then.
 * The session that this takes is deleted afterwards.
 * @param {Scan} [scan] @returns {{past?: Investigation, error?: Error, reload: () => void}}
 */
export function usePreview(scan) {
  const key = JSON.stringify(scan);
  const preview = useLoad(async () => {
    if (!scan) return undefined;
    const body = { scan: { ...scan, start: previewStart(scan.grain ?? "day"), end: undefined } };
    return { key, started: await call("POST", "/v1/investigations", body) };
  }, [key]);
  const started = preview.data?.started;
  const ended = useLoad(async () => {
    let past = started;
    while (past && !past.ended_at) past = await call("GET", `/v1/investigations/${past.id}?wait=${WAIT_SECONDS}`);
    return past;
  }, [started]);
  useEffect(() => () => started && call("DELETE", `/v1/sessions/${started.session_id}`).catch(() => {}), [started]);

  const isCurrent = preview.data?.key === key && ended.data?.id === started?.id;
  const past = isCurrent ? ended.data : undefined;
  return { past, error: preview.error ?? ended.error ?? past?.error ?? undefined, reload: preview.reload };
}

/** A monitor fires once for each run of anomalies. @param {Anomaly[]} anomalies */
const findingsOf = (anomalies) => [...Map.groupBy(anomalies, ({ kind, since }) => `${kind} ${since}`).values()];

/** @param {number} value */
const rounded = (value) =>
  value.toLocaleString("en", Math.abs(value) < 100 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 });

/** @param {number} value */
const inPercent = (value) => value.toLocaleString("en", { style: "percent", maximumSignificantDigits: 3 });

/** @param {Query} [series] Its second column is the metric's. */
function notationOf(series) {
  const metric = series?.metrics?.[0];
  const staysWithinOne = series?.rows.every((row) => Math.abs(Number(row[1])) <= 1);
  return metric && (metric.format ? metric.format === "percent" : staysWithinOne) ? inPercent : rounded;
}

/** @param {{run: Anomaly[], grain: string, write: (value: number) => string}} props */
function Finding({ run, grain, write }) {
  const [{ date, kind, value, low, high }] = run;
  const day = new Date(date).toLocaleDateString("en-GB", { dateStyle: "medium", timeZone: "UTC" });
  const numbers = value === null ? "" : `: ${write(value)}, against an expected ${write(low)} to ${write(high)}`;
  // A run that goes on becomes the usual level, so its length does not say that it is over.
  const length = run.length > 1 && ` It stood out for ${run.length} ${grain}s.`;
  return html`<li><strong>${day}</strong> ${kinds[kind]}${numbers}.${length}</li>`;
}

/** @param {ReturnType<typeof usePreview> & {grain?: string}} props */
export function Preview({ past, error, reload, grain = "day" }) {
  if (error) return html`<${Failure} error=${error} retry=${reload} />`;
  if (!past) return html`<p class="faint" role="status">Finding out when it would have fired…</p>`;
  const findings = findingsOf(past.anomalies ?? []);
  const write = notationOf(past.queries?.[0]);
  /** @param {Anomaly[]} run */
  const item = (run) => html`<${Finding} run=${run} grain=${grain} write=${write} />`;
  const times = findings.length === 1 ? "once" : counted(findings.length, "time");
  return html`<section class="preview">
    <p role="status">
      In the last ${PERIODS} ${grain}s it would ${findings.length > 0 ? `have fired ${times}.` : "not have fired."}
    </p>
    ${
      findings.length > 0
        ? html`<ul>${findings.slice(-MAX_LISTED).map(item)}</ul>`
        : html`<div class="faint"><${Markdown} text=${past.answer} /></div>`
    }
    ${past.queries?.slice(0, 1).map((query) => html`<${Notes} query=${query} />`)}
    ${past.charts?.slice(0, 1).map((chart) => html`<${ChartImage} key=${chart.svg_url} chart=${chart} />`)}
  </section>`;
}
