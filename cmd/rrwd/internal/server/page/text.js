// Numbers and times, spelt for a person. Times are in the browser's zone.

export const zone = new Intl.DateTimeFormat().resolvedOptions().timeZone;

const relative = new Intl.RelativeTimeFormat("en", { style: "short" });
const absolute = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "short" });

/** @param {number} n */
export function number(n) {
  const notation = n >= 1e15 || (n > 0 && n < 1e-4) ? "scientific" : "standard";
  return n.toLocaleString("en", { notation, maximumSignificantDigits: 6, maximumFractionDigits: 2, roundingPriority: "morePrecision" });
}

/** @param {number} n @param {string} one @param {string} [many] */
export function count(n, one, many = `${one}s`) {
  return `${number(n)} ${n === 1 ? one : many}`;
}

/** @param {string | number | Date} time */
export function moment(time) {
  return absolute.format(new Date(time));
}

/** @param {string} first @param {string} last */
export function span(first, last) {
  return absolute.formatRange(new Date(first), new Date(last));
}

/** @param {string} time @param {string} now */
export function secondsSince(time, now) {
  return Math.max(0, (Date.parse(now) - Date.parse(time)) / 1000);
}

/** @param {string} time @param {string} now */
export function ago(time, now) {
  /** @type {[Intl.RelativeTimeFormatUnit, number][]} */
  const units = [["year", 365 * 86400], ["day", 86400], ["hour", 3600], ["minute", 60]];
  const seconds = secondsSince(time, now);
  const [unit, length] = units.find(([, unitSeconds]) => seconds >= 2 * unitSeconds) ?? ["second", 1];
  return relative.format(-Math.floor(seconds / length), unit).replace(".", "");
}

/** @param {string} text @param {number} length */
export function shorten(text, length) {
  const characters = Array.from(text);
  return characters.length > length ? `${characters.slice(0, length - 1).join("")}…` : text;
}
