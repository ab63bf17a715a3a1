import { onValue } from "./hooks.js";
import { html } from "./vendor/libraries.min.js";

const WEEKDAYS = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];
/** A later day would pass over February. */
const LAST_DAY_OF_EVERY_MONTH = 28;

const frequencies = {
  hour: "Every hour",
  day: "Every day",
  weekdays: "Monday to Friday",
  week: "Every week",
  month: "Every month",
  cron: "By a cron expression",
};

export const ownZone = () => Intl.DateTimeFormat().resolvedOptions().timeZone;

/** Reads the expressions that cronOf writes. Any other stays as it is. @param {string} cron @returns {Timing} */
export function timingOf(cron) {
  const timing = { every: "cron", time: "08:00", weekday: "1", day: "1", cron };
  if (cron === "0 * * * *") return { ...timing, every: "hour" };
  const [, minute, hour, day, weekday] = cron.match(/^(\d\d?) (\d\d?) (\*|[1-9]\d?) \* (\*|[0-6]|1-5)$/) ?? [];
  if (!minute) return timing;
  timing.time = `${hour.padStart(2, "0")}:${minute.padStart(2, "0")}`;
  if (day !== "*") {
    return weekday === "*" && Number(day) <= LAST_DAY_OF_EVERY_MONTH ? { ...timing, every: "month", day } : timing;
  }
  if (weekday === "*") return { ...timing, every: "day" };
  return weekday === "1-5" ? { ...timing, every: "weekdays" } : { ...timing, every: "week", weekday };
}

/** @param {Timing} timing */
export function cronOf({ every, time, weekday, day, cron }) {
  if (every === "cron") return cron;
  if (every === "hour") return "0 * * * *";
  const [hour, minute] = time.split(":").map(Number);
  const weekdays = { weekdays: "1-5", week: weekday }[every] ?? "*";
  return `${minute} ${hour} ${every === "month" ? day : "*"} * ${weekdays}`;
}

/** @param {Schedule} schedule */
export function timingInWords({ cron, timezone }) {
  const { every, time, weekday, day } = timingOf(cron);
  if (every === "hour") return frequencies.hour;
  const zone = timezone === ownZone() ? "" : ` (${timezone})`;
  const days = {
    day: frequencies.day,
    weekdays: frequencies.weekdays,
    week: `Every ${WEEKDAYS[Number(weekday)]}`,
    month: `On day ${day} of every month`,
  }[every];
  return days ? `${days} at ${time}${zone}` : `By the cron expression ${cron}${zone}`;
}

/** A time on the reader's own clock. @param {string} time */
export function momentOf(time) {
  const at = new Date(time);
  const year = at.getFullYear() === new Date().getFullYear() ? undefined : "numeric";
  const day = at.toLocaleDateString("en-GB", { weekday: "short", day: "numeric", month: "short", year });
  return `${day}, ${at.toLocaleTimeString("en-GB", { timeStyle: "short" })}`;
}

/** @param {{label: string, value: string, set: (value: string) => void, options: [string, string][]}} props */
export const Select = ({ label, value, set, options }) =>
  html`<select aria-label=${label} value=${value} onChange=${onValue(set)}>
    ${options.map(([option, name]) => html`<option value=${option}>${name}</option>`)}
  </select>`;

/** @param {{timing: Timing, set: (timing: Timing) => void, zone: string, setZone: (zone: string) => void}} props */
export function TimingFields({ timing, set, zone, setZone }) {
  const { every } = timing;
  /** @param {keyof Timing} field */
  const setter = (field) => (/** @type {string} */ value) => set({ ...timing, [field]: value });
  /** @param {string} chosen */
  const setEvery = (chosen) => set({ ...timing, every: chosen, cron: cronOf(timing) });
  const zones = [...new Set([zone, "UTC", ...Intl.supportedValuesOf("timeZone")])].sort();
  return html`<fieldset><legend>When</legend><div class="sentence">
    <${Select} label="How often" value=${every} set=${setEvery} options=${Object.entries(frequencies)} />
    ${
      every === "week" &&
      html`on <${Select} label="Weekday" value=${timing.weekday} set=${setter("weekday")}
        options=${Object.entries(WEEKDAYS)} />`
    }
    ${
      every === "month" &&
      html`on day <input type="number" aria-label="Day of the month" required min="1" max=${LAST_DAY_OF_EVERY_MONTH}
        value=${timing.day} onInput=${onValue(setter("day"))} />`
    }
    ${
      every === "cron" &&
      html`<input aria-label="Cron" required value=${timing.cron} onInput=${onValue(setter("cron"))} />`
    }
    ${
      every !== "cron" &&
      every !== "hour" &&
      html`<span>at <input type="time" aria-label="Time" required value=${timing.time}
        onInput=${onValue(setter("time"))} /></span>`
    }
    ${
      every !== "hour" &&
      html`<span>in <${Select} label="Time zone" value=${zone} set=${setZone}
        options=${zones.map((name) => [name, name.replaceAll("_", " ")])} /></span>`
    }
  </div></fieldset>`;
}
