import { call, hasStatus } from "./api.js";
import { AskShown, askInWords } from "./asks.js";
import { ConfirmDelete } from "./dialogs.js";
import { navigate, useAction, useGet, usePages } from "./hooks.js";
import { capitalized, counted, Failure, Link } from "./parts.js";
import { People } from "./people.js";
import { ScheduleDialog } from "./repeat.js";
import { Runs, useRuns } from "./runs.js";
import { isAdmin } from "./signin.js";
import { schedulesChanged } from "./stopped.js";
import { sessionsChanged } from "./submit.js";
import { momentOf, ownZone, timingInWords } from "./timing.js";
import { html, useEffect, useState } from "./vendor/libraries.min.js";

/** @param {{schedule: Schedule}} props */
const Badges = ({ schedule: { ask, paused, paused_because: because, failures } }) => html`
  ${ask.scan && html`<span class="badge">monitor</span> `}
  ${paused && html`<span class="badge ${because ? "wrong" : "untraced"}">paused</span>`}
  ${!paused && failures > 0 && html`<span class="badge wrong">${counted(failures, "failed run")}</span>`}`;

/** @param {Schedule} schedule */
function planOf(schedule) {
  const { to, next_run_at: next } = schedule;
  const upcoming = next && `next on ${momentOf(next)}${schedule.timezone === ownZone() ? "" : " your time"}`;
  const parts = [timingInWords(schedule), to.length > 0 && `to ${to.join(", ")}`, upcoming];
  return parts.filter(Boolean).join(" · ");
}

/** @param {{schedule: Schedule}} props */
const ScheduleCard = ({ schedule }) => html`<div class="card schedule"><${Link} href="/schedules/${schedule.id}">
  <strong>${schedule.name}</strong> <${Badges} schedule=${schedule} />
  ${askInWords(schedule.ask) !== schedule.name && html`<p>${askInWords(schedule.ask)}</p>`}
  ${schedule.paused_because && html`<p class="trouble">${capitalized(schedule.paused_because)}</p>`}
  <small>${planOf(schedule)}</small>
<//></div>`;

function WatchButton() {
  const [isOpen, setOpen] = useState(false);
  /** @type {Metric[]} */
  const all = useGet("/v1/metrics").data?.metrics ?? [];
  const metrics = all
    .filter(({ dimensions }) => dimensions.some(({ name }) => name === "metric_time"))
    .map(({ name }) => name);
  const close = () => setOpen(false);
  const ways = [{ label: "", ask: { scan: { metric: "", grain: "day" } } }];
  return (
    metrics.length > 0 &&
    html`<div class="inline"><button onClick=${() => setOpen(true)}>Watch a metric</button></div>
    ${isOpen && html`<${ScheduleDialog} title="Watch a metric" ways=${ways} metrics=${metrics} close=${close} />`}`
  );
}

export function Schedules() {
  const { items, more, error, reload } = usePages("/v1/schedules?limit=50", "schedules");
  return html`<div class="scroll"><div class="column">
    <h1>Schedules</h1>
    <p class="faint">Answers that come without asking, and monitors that speak up only when something is unusual.</p>
    <${WatchButton} />
    <${Failure} error=${error} retry=${reload} />
    ${items?.length === 0 && html`<p class="empty">Nothing is scheduled yet. Try “Repeat this” on an answer.</p>`}
    ${items?.map((schedule) => html`<${ScheduleCard} key=${schedule.id} schedule=${schedule} />`)}
    ${more && html`<button onClick=${more}>Show more</button>`}
    ${isAdmin() && html`<${People} />`}
  </div></div>`;
}

/** @param {{schedule: Schedule, changed: () => void}} props */
function Controls({ schedule, changed }) {
  const [dialog, setDialog] = useState("");
  const close = () => setDialog("");
  const action = useAction();
  const path = `/v1/schedules/${schedule.id}`;
  const run = () => action.run(() => call("POST", `${path}/run`).then(changed));
  const togglePause = () => action.run(() => call("PATCH", path, { paused: !schedule.paused }).then(changed));
  async function remove() {
    await call("DELETE", path);
    schedulesChanged();
    sessionsChanged();
    navigate("/schedules");
  }
  return html`<div class="inline">
      <button class="primary" disabled=${action.busy} onClick=${run}>Run now</button>
      <button disabled=${action.busy} onClick=${togglePause}>${schedule.paused ? "Resume" : "Pause"}</button>
      <button onClick=${() => setDialog("edit")}>Edit</button>
      <button onClick=${() => setDialog("delete")}>Delete</button>
    </div>
    <${Failure} ...${action} />
    ${dialog === "edit" && html`<${EditDialog} schedule=${schedule} close=${close} saved=${changed} />`}
    ${
      dialog === "delete" &&
      html`<${ConfirmDelete} title="Delete this schedule?" remove=${remove} close=${close}>
        <p>${schedule.name}</p>
        <p class="faint">Nothing more is sent. Its runs stay, and join your other sessions.</p>
      <//>`
    }`;
}

/** Keeps the schedule as it was on opening, though the page reloads it. @param {{schedule: Schedule}} props */
function EditDialog({ schedule: latest, ...rest }) {
  const [schedule] = useState(latest);
  const ways = [{ label: "", ask: schedule.ask }];
  return html`<${ScheduleDialog} title="Edit" schedule=${schedule} ways=${ways} ...${rest} />`;
}

/** @param {{id: string}} props */
export function SchedulePage({ id }) {
  const found = useGet(`/v1/schedules/${id}`);
  const runs = useRuns(id, found.reload);
  /** @type {Schedule | undefined} */
  const schedule = found.data;
  const because = schedule?.paused_because;
  useEffect(() => void schedulesChanged(), [because]);
  return html`<div class="scroll"><div class="column">
    <p><${Link} href="/schedules">All schedules<//></p>
    <${Failure} error=${found.error} retry=${hasStatus(found.error, 404) ? undefined : found.reload} />
    ${
      schedule &&
      html`<h1 class="asked">${schedule.name} <${Badges} schedule=${schedule} /></h1>
      <p class="faint plan">${planOf(schedule)}</p>
      <${AskShown} ask=${schedule.ask} />
      ${because && html`<div class="notice bad" role="alert">It was paused because ${because}</div>`}
      <${Controls} schedule=${schedule} changed=${runs.refresh} />
      <${Runs} ...${runs} />`
    }
  </div></div>`;
}
