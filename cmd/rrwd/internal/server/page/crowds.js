// The crowds of a period, each with its size over time.
import { get } from "./api.js";
import { steps, timeAxis } from "./chart.js";
import { title } from "./crowd.js";
import { card, empty, heading, href, html, link, note } from "./dom.js";
import { list } from "./list.js";
import { count, moment, span } from "./text.js";
import { periodOf } from "./time.js";

/** @import {Query, Track} from "./api.js" */
/** @import {Visit} from "./live.js" */

const periods = { "6 hours": 360, Day: 1440, "3 days": 3 * 1440, Week: 7 * 1440 };

/** @param {Visit} visit */
export function crowdsView(visit) {
  const to = (/** @type {Query} */ change) => href("crowds", { ...Object.fromEntries(visit.query), ...change });
  const { period, until, controls } = periodOf(visit.query, periods, to);
  return [heading("Crowds over time"), list(visit, "crowds", 15, (window, signal) => get("crowds/timeline", { period, until, ...window }, signal), ({ snapshots, crowds, first, last }, pager) => {
    if (!first || !last) return empty("No snapshots yet", ["The first is taken when the clock passes the next snapshot_every. Until then, see ", link("happening", {}, "what is happening"), "."]);
    return [controls(first, last), snapshots.length === 0
      ? empty("This is before the history", ["It begins on ", html("a", { href: to({ until: first }) }, moment(first)), "."])
      : card(span(snapshots[0], snapshots[snapshots.length - 1]),
        crowds.length === 0 ? note("No two authors talked about the same thing.") : [note("The largest come first. Each is drawn to its own peak."), drawBands(snapshots, crowds)], pager)];
  })];
}

/** @param {string[]} snapshots @param {Track[]} tracks */
function drawBands(snapshots, tracks) {
  const times = snapshots.map((at) => Date.parse(at));
  // A snapshot stands until the next, so that a crowd that was seen once has a width.
  times.push(times[times.length - 1] + (d3.min(d3.pairs(times), ([a, b]) => b - a) ?? 3_600_000));
  const x = d3.scaleTime([times[0], times[times.length - 1]], [0, 100]);
  return html("div", { class: "bands" }, timeAxis(x), tracks.map(({ crowd, terms, sizes }) => {
    const peak = d3.maxIndex(sizes);
    return html("a", { href: href("crowd", { crowd, at: snapshots[peak] }) },
      html("span", {}, title(terms), html("span", { class: "note" }, `up to ${count(sizes[peak], "author")}`)),
      steps(times.map((time, i) => [time, sizes[Math.min(i, sizes.length - 1)]]), x, d3.scaleLinear([0, sizes[peak]], [100, 0])));
  }), timeAxis(x));
}
