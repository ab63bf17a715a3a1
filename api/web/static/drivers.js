import { html } from "./vendor/libraries.min.js";

/** A share of the whole that is only what floating point leaves of zero. */
const ROUNDING = 1e-12;

/** @param {Driver} driver */
const nameOf = ({ segment }) =>
  Object.entries(segment)
    .map(([dimension, value]) => `${dimension} = ${value ?? "NULL"}`)
    .join(", ");

/** @param {number} value */
const amount = (value) => value.toLocaleString("en", { maximumSignificantDigits: 6 });

/** The changes that the answer rests on. The others are only named. @param {{changes: Change[]}} props */
export function Drivers({ changes }) {
  const superseded = changes.filter((change) => change.superseded).map((change) => change.query_id);
  return html`
    ${changes.filter((change) => !change.superseded).map((change) => html`<${Waterfall} change=${change} />`)}
    ${superseded.length > 0 && html`<p class="faint">The answer does not rest on the drivers from ${superseded.join(", ")}, so they are left out.</p>`}`;
}

/** From the old value to the new, and below that the movers that are no drivers. @param {{change: Change}} props */
function Waterfall({ change }) {
  const size = Math.max(Math.abs(change.before), Math.abs(change.after));
  const isRate = change.format ? change.format === "percent" : change.ratio && size <= 1;
  const noise = ROUNDING * size;
  /** @param {number} value @param {Intl.NumberFormatOptions} [options] */
  function format(value, options) {
    const exact = Math.abs(value) < noise ? 0 : value;
    const shown = isRate ? 100 * exact : exact;
    return shown
      .toLocaleString("en", {
        notation: Math.abs(shown) < 1e6 ? "standard" : "compact",
        ...(Math.abs(shown) < 1 ? { maximumSignificantDigits: isRate ? 2 : 3 } : { maximumFractionDigits: 2 }),
        ...options,
      })
      .replace("-", "−");
  }
  /** @param {string} name @param {number} value */
  const level = (name, value) => ({
    name,
    from: 0,
    to: value,
    kind: "level",
    label: format(value) + (isRate ? "%" : ""),
  });
  /** @param {number} amount */
  const step = (amount) => format(amount, { signDisplay: "exceptZero" }) + (isRate ? " pts" : "");
  let reached = change.before;
  /** @param {string} name @param {number} amount @param {string} kind */
  function move(name, amount, kind) {
    reached += amount;
    return { name, from: reached - amount, to: reached, kind, label: step(amount) };
  }
  const rows = [
    level("Before", change.before),
    ...change.drivers.map((driver) =>
      move(nameOf(driver), driver.contribution, driver.contribution < 0 ? "down" : "up"),
    ),
    move(change.drivers.length ? "Everything else" : "The whole change", change.remainder, "rest"),
    level("After", change.after),
  ];
  const low = Math.min(0, ...rows.map((row) => row.to));
  const span = Math.max(0, ...rows.map((row) => row.to)) - low || 1;
  const parts = change.parts ?? [];
  const movers = change.movers.filter((mover) => mover.within_noise);
  const heading = change.drivers.length
    ? "Other large movers, within noise but for any rows that they share with the above"
    : "No segment stands out. The largest movers, each within noise";
  return html`<figure class="card drivers">
    <figcaption>What drove the change <span class="faint">computed from ${change.query_id}</span></figcaption>
    ${rows.map(({ name, from, to, kind, label }) => {
      const place = {
        left: `${(100 * (Math.min(from, to) - low)) / span}%`,
        width: `${(100 * Math.abs(to - from)) / span}%`,
      };
      return html`<div class=${kind}><span>${name}</span><span class="track"><i style=${place} /></span><span>${label}</span></div>`;
    })}
    ${
      parts.length > 0 &&
      html`<section class="movers">
        <p class="faint">By the parts of ${change.metric}:</p>
        <ul>${parts.map(
          ({ name, before, after, contribution }) => html`<li>
            <span>${name}, from ${amount(before)} to ${amount(after)}</span>
            <span>${contribution === undefined ? "" : step(contribution)}</span>
          </li>`,
        )}</ul>
      </section>`
    }
    ${
      movers.length > 0 &&
      html`<section class="movers">
        <p class="faint">${heading}:</p>
        <ul>${movers.map((mover) => html`<li><span>${nameOf(mover)}</span><span>${step(mover.contribution)}</span></li>`)}</ul>
      </section>`
    }
  </figure>`;
}
