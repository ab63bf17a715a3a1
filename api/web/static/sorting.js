// Cells are the warehouse's own text, so each kind of column needs reading before it can be compared.

const DAY = 86_400;
/** A month is 30 days, as PostgreSQL compares them. @type {Record<string, number>} */
const unitSeconds = { year: 360 * DAY, mon: 30 * DAY, week: 7 * DAY, day: DAY, hour: 3600, min: 60, sec: 1 };

/** Reads "1 year 2 mons -3 days +04:05:06.5", and the standard's "1-2" and "3 04:05:06". @param {string} text */
function secondsOf(text) {
  const [, minus, years, months, days, rest] = text.match(/^(-?)(?:(\d+)-(\d+)$|(\d+) (?=\d+:))(.*)/) ?? [];
  if (rest !== undefined) {
    /** @type {number} */
    const length = secondsOf(`${years ?? 0} years ${months ?? 0} months ${days ?? 0} days ${rest}`);
    return minus ? -length : length;
  }
  let seconds = 0;
  for (const [, count, unit] of text.matchAll(/([+-]?[\d.]+) (year|mon|week|day|hour|min|sec)/g)) {
    seconds += Number(count) * unitSeconds[unit];
  }
  const [, sign, hours = 0, minutes = 0, fraction = 0] = text.match(/([+-]?)(\d+):(\d+):([\d.]+)/) ?? [];
  const clock = 3600 * Number(hours) + 60 * Number(minutes) + Number(fraction);
  return /infinity/.test(text) ? numberOf(text) : seconds + (sign === "-" ? -clock : clock);
}

/** @param {string} text */
const numberOf = (text) => Number(text.replace(/inf(inity)?/i, "Infinity"));

/** The hour that repeats when summer time ends differs only in its offset. @param {string} text */
const instantOf = (text) =>
  /infinity/.test(text)
    ? numberOf(text)
    : Date.parse(text.replace(" ", "T").replace(/(:\d\d[\d.]*[+-]\d\d)$/, "$1:00"));

const money = /^[-(]?(\D{1,4}[\d.,'\s]+|[\d.,'\s]+\D{1,4})\)?$/;

/** All the amounts of a column have the same decimals, whichever signs part them. @param {string} text */
const amountOf = (text) => (/[-(]/.test(text) ? -1 : 1) * Number(text.replace(/\D/g, ""));

/** @type {Record<string, (text: string) => number>} */
const readers = { number: numberOf, interval: secondsOf, time: secondsOf, timestamp: instantOf };

const collator = new Intl.Collator(undefined, { numeric: true });

/** For what a float cannot tell apart, as it cannot two long ids. @param {string} a @param {string} b */
function byDigits(a, b) {
  const order = a.split(".")[0].length - b.split(".")[0].length || Number(a > b) - Number(a < b);
  return a.startsWith("-") ? -order : order;
}

/**
 * Returns the places of a query's rows in the order of one column, with NULL last either way.
 * @param {Query} query @param {number} column @param {number} sign
 */
export function sortedPlaces({ rows, columns }, column, sign) {
  const cells = rows.map((row) => row[column]);
  const { kind } = columns[column];
  const isMoney = kind === "other" && cells.every((cell) => cell === null || money.test(cell));
  const read = isMoney ? amountOf : readers[kind];
  const values = cells.map((cell) => (cell === null || !read ? 0 : read(cell)));
  return [...cells.keys()].sort((first, second) => {
    const [a, b] = [cells[first], cells[second]];
    if (a === null || b === null) return Number(a === null) - Number(b === null);
    if (!read) return sign * collator.compare(a, b);
    const unread = Number(Number.isNaN(values[first])) - Number(Number.isNaN(values[second]));
    return unread || sign * (values[first] - values[second] || byDigits(a, b));
  });
}
