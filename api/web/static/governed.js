import { html } from "./vendor/libraries.min.js";

/** @param {Period} period */
const daysOf = ({ start, end }) => [start && `from ${start}`, end && `to ${end}`].filter(Boolean).join(" ");

/** @param {MetricQuery} query */
export function metricQueryInWords({ metrics = [], group_by: groups = [], where = [], compare_to: earlier, ...rest }) {
  const filters = where.map(({ dimension, op, values = [] }) => `${dimension} ${op} ${values.join(", ")}`.trim());
  return [
    metrics.join(", ") || "Values",
    groups.length > 0 && `by ${groups.join(", ")}`,
    filters.length > 0 && `where ${filters.join(" and ")}`,
    daysOf({ start: rest.start ?? "", end: rest.end ?? "" }),
    earlier && `against ${earlier.start} to ${earlier.end}`,
    rest.limit && `(the first ${rest.limit})`,
  ]
    .filter(Boolean)
    .join(" ");
}

/** What was asked, unless that is SQL. @param {Pick<Answer, "question" | "metric_query" | "scan">} asked */
export function askedInWords({ question, metric_query: query, scan }) {
  if (scan) return `Anomalies in ${metricQueryInWords({ ...scan, metrics: [scan.metric || "a query"] })}`;
  return query ? metricQueryInWords(query) : question;
}

/** The definitions of the governed metrics that some queries were compiled from. @param {{queries: Query[]}} props */
export function Governed({ queries }) {
  const used = queries.filter((query) => !query.error).flatMap((query) => query.metrics ?? []);
  const metrics = [...new Map(used.map((metric) => [metric.name, metric])).values()];
  return metrics.map(
    ({ name, description, definition }) => html`<p class="definition faint" key=${name}>
      <span class="badge">governed</span> <strong>${name}</strong> ${description} <code>${definition}</code>
    </p>`,
  );
}
