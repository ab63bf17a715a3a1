import { html } from "./vendor/libraries.min.js";

/** A waterfall from the old value to the new. @param {{change: Change}} props */
export function Drivers({ change }) {
  const isRate = change.ratio && Math.max(Math.abs(change.before), Math.abs(change.after)) <= 1;
  /** @param {number} value @param {Intl.NumberFormatOptions} [options] */
  const format = (value, options) =>
    (isRate ? 100 * value : value)
      .toLocaleString("en", {
        notation: Math.abs(value) < 1e6 ? "standard" : "compact",
        ...(Math.abs(value) < 1 && !isRate ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 2 }),
        ...options,
      })
      .replace("-", "−");
  /** @param {string} name @param {number} value */
  const level = (name, value) => ({ name, from: 0, to: value, kind: "level", label: format(value) + (isRate ? "%" : "") });
  let reached = change.before;
  /** @param {string} name @param {number} amount @param {string} kind */
  function move(name, amount, kind) {
    reached += amount;
    return {
      name,
      from: reached - amount,
      to: reached,
      kind,
      label: format(amount, { signDisplay: "exceptZero" }) + (isRate ? " pts" : ""),
    };
  }
  const rows = [
    level("Before", change.before),
    ...change.drivers.map(({ segment, contribution }) => {
      const name = Object.entries(segment).map(([dimension, value]) => `${dimension} = ${value ?? "NULL"}`);
      return move(name.join(", "), contribution, contribution < 0 ? "down" : "up");
    }),
    move(change.drivers.length ? "Everything else" : "The whole change", change.remainder, "rest"),
    level("After", change.after),
  ];
  const low = Math.min(0, ...rows.map((row) => row.to));
  const span = Math.max(0, ...rows.map((row) => row.to)) - low || 1;
  return html`<figure class="card drivers">
    <figcaption>What drove the change <span class="faint">computed from ${change.query_id}</span></figcaption>
    ${rows.map(({ name, from, to, kind, label }) => {
      const place = { left: `${(100 * (Math.min(from, to) - low)) / span}%`, width: `${(100 * Math.abs(to - from)) / span}%` };
      return html`<div class=${kind}><span>${name}</span><span class="track"><i style=${place} /></span><span>${label}</span></div>`;
    })}
  </figure>`;
}
