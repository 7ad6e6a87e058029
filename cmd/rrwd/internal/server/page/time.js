// The one control for choosing a time, and the periods that end at it.
import { choices, html } from "./dom.js";
import { zone } from "./text.js";

/** @typedef {string | number | false | null | undefined} Time */

/**
 * A step is a time, or null for the present. It is false or undefined if there is no such step.
 * @param {{at: Time, chosen: boolean, earlier: Time, later: Time}} times
 * @param {(time: ?string) => string} to
 */
export function timeControl({ at, chosen, earlier, later }, to) {
  const input = html("input", {
    id: "time", type: "datetime-local", required: true, max: "9999-12-31T23:59", "aria-label": `Date and time in ${zone}`,
    value: at ? d3.timeFormat("%Y-%m-%dT%H:%M")(new Date(at)) : undefined,
  });
  const go = (/** @type {string | number | null} */ time) => location.assign(to(time === null ? null : new Date(time).toISOString()));
  /** @param {string} text @param {Time} time */
  const step = (text, time) => {
    const possible = time !== false && time !== undefined;
    return html("button", { id: text, type: "button", "aria-disabled": !possible, click: () => possible && go(time) }, text);
  };
  const submit = (/** @type {Event} */ event) => {
    event.preventDefault();
    go(input.value);
  };
  return html("form", { class: "time", submit },
    html("span", {}, input, html("button", { id: "Go" }, "Go"), html("span", { class: "note" }, zone)),
    html("span", {}, step("Earlier", earlier), step("Later", later), step("Latest", chosen && null)));
}

/**
 * Returns the period that a URL asks for, and a function that makes its controls from the bounds of the history.
 * @param {URLSearchParams} query @param {Record<string, number>} lengths in minutes, by name
 * @param {(change: {period?: string, until?: ?string}) => string} to
 */
export function periodOf(query, lengths, to) {
  const minutes = Object.values(lengths).find((length) => `${length}m` === query.get("period")) ?? lengths.Day, until = query.get("until");
  /** @param {string} first @param {string} last */
  const controls = (first, last) => {
    const end = Date.parse(until ?? last), earlier = end - minutes * 60_000, later = end + minutes * 60_000;
    return html("div", { class: "toolbar" },
      choices("Period", Object.entries(lengths).map(([text, length]) => [text, to({ period: `${length}m` }), length === minutes])),
      timeControl({
        at: end, chosen: Boolean(until), earlier: earlier >= Date.parse(first) && earlier, later: Boolean(until) && (later < Date.parse(last) ? later : null),
      }, (time) => to({ until: time })));
  };
  return { period: `${minutes}m`, until, controls };
}
