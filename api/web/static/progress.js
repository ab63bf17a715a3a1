import { follow } from "./follow.js";
import { Markdown } from "./markdown.js";
import { Failure } from "./parts.js";
import { describeResult } from "./query.js";
import { html, useEffect, useState } from "./vendor/libraries.min.js";

/** @type {Record<string, string>} */
const doing = {
  search_tables: "Looking for tables",
  search_context: "Reading definitions",
  query_metrics: "Computing metrics",
  explain_metric: "Computing what drove the metric",
  find_anomalies: "Looking for anomalies",
  query_warehouse: "Running a query",
  query_scratch: "Querying the files and earlier results",
  explain_change: "Computing what drove the change",
  render_chart: "Drawing a chart",
  save_memory: "Saving a memory",
};

/** @param {Step} step @returns {{what?: string, detail?: unknown}[]} */
function linesOf(step) {
  if (step.kind === "briefing") return [{ what: "Found the likeliest tables and definitions" }];
  if (step.kind === "remark") return [{ what: step.text }];
  if (step.query)
    return [{ what: `${step.query.id}: ${describeResult(step.query)}`, detail: step.query.error?.message }];
  return (step.calls ?? []).map(({ tool, input }) => ({
    what: doing[tool] ?? tool,
    detail: input.sql ?? input.query ?? input.title ?? input.metrics ?? input.metric,
  }));
}

const utf8 = new TextEncoder();

/**
 * Follows a running investigation.
 * @param {{id: string, onDone: (turn: Investigation) => void, unlessGone: (error: unknown) => void}} props
 */
export function Progress({ id, onDone, unlessGone }) {
  const [steps, setSteps] = useState(/** @type {Step[]} */ ([]));
  const [draft, setDraft] = useState("");
  const [status, setStatus] = useState({ status: "queued", waiting_for: "" });
  const [connected, setConnected] = useState(true);
  const [error, setError] = useState(/** @type {Error | undefined} */ (undefined));
  useEffect(() => {
    const stopping = new AbortController();
    let bytes = 0;
    follow(id, stopping.signal, (name, data) => {
      if (name === "step") {
        setSteps((earlier) => [...earlier, data]);
        setDraft(data.kind === "reply" && !data.calls ? (data.text ?? "") : "");
      } else if (name === "delta") {
        // Unsaved text may have gaps, and starts again on a retry.
        const joint = data.offset === bytes ? "" : " … ";
        setDraft((text) => (data.offset === 0 ? data.text : text + joint + data.text));
        bytes = data.offset + utf8.encode(data.text).length;
      } else if (name === "status") setStatus(data);
      else if (name === "done") onDone(data);
      else setConnected(name === "connected");
    })
      .catch(unlessGone)
      .catch(setError);
    return () => stopping.abort();
  }, [id]);

  let state = status.status === "queued" ? "Waiting for a worker" : "Working";
  if (status.waiting_for) state = `Waiting: ${status.waiting_for}`;
  if (!connected) state = "Reconnecting";
  return html`
    <ol class="steps" aria-live="polite">
      ${steps.flatMap(linesOf).map(({ what, detail }) => html`<li>${what}${detail && html`<code>${String(detail)}</code>`}</li>`)}
      ${!error && html`<li class="now">${state}</li>`}
    </ol>
    <${Failure} error=${error} />
    ${draft && html`<div class="draft"><${Markdown} text=${draft} /></div>`}`;
}
