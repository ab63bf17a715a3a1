import { call } from "./api.js";
import { AskFields, nameFor, waysToRepeat } from "./asks.js";
import { Dialog } from "./dialogs.js";
import { navigate, onSubmit, onValue, useAction, useGet } from "./hooks.js";
import { Failure } from "./parts.js";
import { Preview, usePreview } from "./preview.js";
import { cronOf, ownZone, TimingFields, timingOf } from "./timing.js";
import { html, useState } from "./vendor/libraries.min.js";

/** Just after the period that it covers is complete. @param {Ask} ask */
function usualCron({ period, scan }) {
  const unit = scan ? (scan.grain ?? "day") : (period?.unit ?? "week");
  return { day: "0 8 * * *", week: "0 8 * * 1" }[unit] ?? "0 8 1 * *";
}

/** @param {{to: string[], set: (to: string[]) => void}} props */
function Destinations({ to, set }) {
  const list = useGet("/v1/destinations");
  /** @type {{name: string, kind: string}[] | undefined} */
  const known = list.data?.destinations;
  const deleted = to.filter((name) => known?.every((destination) => destination.name !== name));
  const all = [...(known ?? []), ...deleted.map((name) => ({ name, kind: "deleted" }))];
  /** @param {string} name */
  const toggle = (name) => set(to.includes(name) ? to.filter((other) => other !== name) : [...to, name]);
  return html`<fieldset><legend>Send it to</legend>
    <${Failure} error=${list.error} retry=${list.reload} />
    <div class="sentence">${all.map(
      ({ name, kind }) => html`<label class="option" key=${name}>
        <input type="checkbox" checked=${to.includes(name)} onChange=${() => toggle(name)} />
        ${name} <small>${kind}</small>
      </label>`,
    )}</div>
    <small>
      ${to.length > 0 && "Whoever reads there sees the answer, its SQL and its rows."}
      ${to.length === 0 && "Nothing is sent: you find each run under Schedules."}
      ${known?.length === 0 && html` An operator adds a place with <code>analyst destinations create</code>.`}
    </small>
  </fieldset>`;
}

/**
 * Creates a schedule in one of some ways, or changes one.
 * @param {{
 *   title: string, ways: Way[], schedule?: Schedule, metrics?: string[], close: () => void, saved?: () => void
 * }} props
 */
export function ScheduleDialog({ title, ways, schedule, metrics, close, saved }) {
  const [way, setWay] = useState(0);
  const [ask, setAsk] = useState(ways[0].ask);
  // Until they are edited, the name and the timing follow what is asked.
  const [ownName, setName] = useState(schedule?.name);
  const [ownTiming, setTiming] = useState(schedule && timingOf(schedule.cron));
  const [timezone, setZone] = useState(schedule?.timezone ?? ownZone());
  const [to, setTo] = useState(schedule?.to ?? []);
  const name = ownName ?? nameFor(ask);
  const timing = ownTiming ?? timingOf(usualCron(ask));

  const isNewAsk = ask !== schedule?.ask;
  const lacksMetric = ask.scan?.metric === "";
  const watched = isNewAsk && !lacksMetric ? ask.scan : undefined;
  const preview = usePreview(watched);
  const saving = useAction();
  async function save() {
    const body = { name, cron: cronOf(timing), timezone, to, ask: isNewAsk ? ask : undefined };
    if (schedule) await call("PATCH", `/v1/schedules/${schedule.id}`, body).then(saved);
    else navigate(`/schedules/${(await call("POST", "/v1/schedules", body)).id}`);
    close();
  }
  /** @param {number} chosen */
  function choose(chosen) {
    setWay(chosen);
    setAsk(ways[chosen].ask);
  }
  const submit = onSubmit(() => saving.run(save));
  const awaitsPreview = Boolean(watched && (!preview.past || preview.error));
  return html`<${Dialog} title=${title} close=${close}><form class="repeat" onSubmit=${submit}>
    <fieldset><legend>What</legend>
      ${
        ways.length > 1 &&
        ways.map(
          ({ label }, i) => html`<label class="option">
            <input type="radio" name="way" checked=${i === way} onChange=${() => choose(i)} />${label}
          </label>`,
        )
      }
      <${AskFields} ask=${ask} set=${setAsk} metrics=${metrics} />
      ${ask.scan && html`<small>It sends something only when it finds a new fall, rise or gap.</small>`}
      ${watched && html`<${Preview} ...${preview} grain=${watched.grain} />`}
    </fieldset>
    <${TimingFields} timing=${timing} set=${setTiming} zone=${timezone} setZone=${setZone} />
    <${Destinations} to=${to} set=${setTo} />
    <fieldset><legend>Name</legend>
      <input aria-label="Name" required value=${name} onInput=${onValue(setName)} />
    </fieldset>
    <${Failure} ...${saving} retry=${undefined} />
    <div class="choices">
      <button type="button" onClick=${close}>Cancel</button>
      <button class="primary" disabled=${saving.busy || lacksMetric || awaitsPreview}>Save</button>
    </div>
  </form><//>`;
}

/** @param {{turn: Investigation}} props */
export function RepeatButton({ turn }) {
  const [isOpen, setOpen] = useState(false);
  const ways = turn.status === "succeeded" && turn.queries ? waysToRepeat(turn) : [];
  return (
    ways.length > 0 &&
    html`<button class="quiet" onClick=${() => setOpen(true)}>Repeat this</button>
    ${isOpen && html`<${ScheduleDialog} title="Repeat this" ways=${ways} close=${() => setOpen(false)} />`}`
  );
}
