import { usePages } from "./hooks.js";
import { capitalized, counted, Failure, Link } from "./parts.js";
import { momentOf } from "./timing.js";
import { html, useEffect } from "./vendor/libraries.min.js";

/** The list is read again soon while something is under way, and otherwise seldom. */
const BUSY_MS = 1000;
const IDLE_MS = 30_000;

/** @param {Run} run */
function isUnderWay({ status, waiting_for: waitingFor, deliveries }) {
  const isSoon = (/** @type {Delivery} */ { next_attempt_at: at }) => at && Date.parse(at) < Date.now() + IDLE_MS;
  return (status === "queued" && !waitingFor) || status === "running" || deliveries.some(isSoon);
}

/** @param {string} id @param {() => void} reloadSchedule since a run may pause it. */
export function useRuns(id, reloadSchedule) {
  const runs = usePages(`/v1/schedules/${id}/runs?limit=20`, "runs");
  function refresh() {
    runs.reload();
    reloadSchedule();
  }
  useEffect(() => {
    const timer = setTimeout(refresh, runs.items?.some(isUnderWay) ? BUSY_MS : IDLE_MS);
    return () => clearTimeout(timer);
  }, [runs.items]);
  return { ...runs, refresh };
}

/** @param {Run} run */
function outcomeOf({ status, waiting_for: waitingFor, new_findings: findings }) {
  if (waitingFor) return `Waiting: ${waitingFor}`;
  if (findings !== undefined) return findings > 0 ? counted(findings, "new finding") : "Nothing new";
  return {
    queued: "Waiting for a worker",
    running: "Working",
    succeeded: "Answered",
    failed: "Failed",
    cancelled: "Stopped",
  }[status];
}

/** @param {{delivery: Delivery}} props */
function DeliveryLine({ delivery: { destination, status, attempts, error, next_attempt_at: next } }) {
  if (status === "delivered" && error)
    return html`<small class="trouble">Sent to some of ${destination}: ${error}.</small>`;
  if (status === "delivered")
    return html`<small>Sent to ${destination}${attempts > 1 && `, at attempt ${attempts}`}</small>`;
  if (!error) return html`<small>Sending to ${destination}</small>`;
  return html`<small class="trouble">
    Not sent to ${destination}: ${error}.${next && ` The next attempt is on ${momentOf(next)}.`}
  </small>`;
}

/** @param {Run} run */
const runLine = (run) => html`<li key=${run.investigation_id}>
  <${Link} href="/sessions/${run.session_id}">${momentOf(run.tick ?? run.created_at)}<//>
  <div>
    <span>${outcomeOf(run)}${!run.tick && html`<span class="faint"> · run by hand</span>`}</span>
    ${run.error && html`<small class="trouble">${capitalized(run.error.message)}</small>`}
    ${run.deliveries.map((delivery) => html`<${DeliveryLine} key=${delivery.id} delivery=${delivery} />`)}
  </div>
</li>`;

/** @param {ReturnType<typeof useRuns>} props */
export const Runs = ({ items, more, error, reload }) => html`<section class="runs">
  <h2>Runs</h2>
  <${Failure} error=${error} retry=${reload} />
  ${items?.length === 0 && html`<p class="faint">It has not run yet.</p>`}
  ${items?.[0] && html`<ul class="card">${items.map(runLine)}</ul>`}
  ${more && html`<button onClick=${more}>Show earlier runs</button>`}
</section>`;
