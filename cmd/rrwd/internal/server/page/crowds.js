// Crowds as bands over time, each as thick as its crowd was large, and the life of one.
import { get } from "./api.js";
import { timeAxis } from "./axis.js";
import { card, chips, choices, empty, heading, href, html, key, listCard, note, svg, table, when } from "./dom.js";
import { live } from "./live.js";
import { count, moment, number, shorten } from "./text.js";

/** @import {Life, Query, Timeline, Track} from "./api.js" */
/** @import {Visit} from "./live.js" */

const periods = Object.entries({ "6 hours": "6h", Day: "1d", "3 days": "3d", Week: "7d" });

/** @param {number} crowd */
const crowdLink = (crowd) => html("a", { href: href("crowds", { crowd }) }, `crowd ${crowd}`);

/** @param {Visit} visit */
export function crowdsView(visit) {
  const crowd = visit.query.get("crowd");
  if (crowd) return [heading(`Crowd ${crowd}`), live(visit, (signal) => get("crowd", { crowd }, signal), showLife)];

  const query = { period: visit.query.get("period") ?? "3d", until: visit.query.get("until") };
  const link = (/** @type {Query} */ change) => href("crowds", { ...query, ...change });
  const timeline = live(visit, (signal) => get("crowds/timeline", { ...query, limit: 24 }, signal), (found) => showTimeline(found, link));
  const present = live(visit, (signal) => get("crowds/snapshot", { limit: 12 }, signal), ({ active, items }) => items.length > 0 &&
    card(`The largest now, among ${count(active, "active author")}`, table(["Crowd", "Terms", "#Authors"], items.map((c) =>
      [c.crowd ? crowdLink(c.crowd) : html("span", { class: "tag" }, "forming"), key(c.terms.join(" · ")), number(c.members.length)]))));
  return [heading("Crowds", choices("Period", periods.map(([text, period]) => [text, link({ period }), period === query.period]))), timeline, present];
}

/** @param {Timeline} timeline @param {(change: Query) => string} link */
function showTimeline({ snapshots, crowds, total, first, last }, link) {
  if (!last) {
    return empty("No snapshots yet", "A crowd is authors who are talking about the same thing. Add messages, and a snapshot follows when the clock passes the next snapshot_every.",
      "rrwd import --as messages FILE");
  }
  const from = snapshots.at(0), to = snapshots.at(-1);
  return card([
    from && to ? `${moment(from)} to ${moment(to)}` : "No snapshots in this period",
    to !== last && html("a", { class: "aside", href: link({ until: null }) }, "Latest"),
    from && from !== first && html("a", { id: "earlier", class: "aside", href: link({ until: new Date(Date.parse(from) - 1).toISOString() }) }, "Earlier"),
  ], crowds.length === 0 ? note("No two authors talked about the same thing. Try a longer period.") : [
    drawBands(snapshots, crowds),
    note(total > crowds.length && `The ${crowds.length} largest of ${number(total)} crowds. `, "A band is as thick as its crowd is large, and its number is the most authors at one time."),
  ]);
}

/** @param {string[]} snapshots @param {Track[]} tracks */
function drawBands(snapshots, tracks) {
  const width = 1200, left = 330, right = width - 50;
  const times = snapshots.map((at) => Date.parse(at));
  // A snapshot stands for the time around it, so that a crowd that was seen once has a width.
  const half = (d3.min(d3.pairs(times), ([a, b]) => b - a) ?? 3_600_000) / 2;
  const x = d3.scaleTime([times[0] - half, times[times.length - 1] + half], [left, right]);
  const peak = (/** @type {Track} */ track) => d3.max(track.sizes) ?? 0;
  const largest = d3.max(tracks, peak) ?? 1, average = d3.mean(tracks, peak) ?? 1;
  const thickness = d3.scaleLinear([0, 1], [0, Math.min(40 / largest, (10 + 40 / tracks.length) / average)]); // on each side of the lane's middle
  const rows = d3.sort(tracks, (track) => track.sizes.findIndex((size) => size > 0));
  const lanes = rows.map((track) => Math.max(24, 2 * thickness(peak(track)) + 4)), ends = d3.cumsum(lanes), bottom = d3.sum(lanes) + 6;

  const bands = rows.map((track, row) => {
    const lane = lanes[row];
    const seen = track.sizes.flatMap((size, i) => (size > 0 ? [[times[i], size]] : [])), end = seen[seen.length - 1][0] + half;
    const outline = [[seen[0][0] - half, 0], ...seen, [end, 0]].map(([time, size]) => /** @type {[number, number]} */ ([x(time), thickness(size)]));
    const area = d3.area().curve(d3.curveMonotoneX).y0(([, y]) => -y).y1(([, y]) => y);
    return svg("a", { href: href("crowds", { crowd: track.crowd }), "--id": track.crowd, transform: `translate(0 ${ends[row] - lane / 2})` },
      svg("title", {}, `Crowd ${track.crowd}: ${track.terms.join(", ")}`),
      svg("rect", { y: -lane / 2, width, height: lane, rx: 6 }),
      svg("text", { x: left - 14, dy: "0.35em", "text-anchor": "end" }, shorten(track.terms.slice(0, 4).join(" · "), 44)),
      svg("line", { x1: left - 6, x2: outline[0][0] }),
      svg("path", { d: area(outline) ?? "" }),
      svg("text", { class: "peak", x: x(end) + 8, dy: "0.35em" }, number(peak(track))));
  });
  return svg("svg", { class: "bands", viewBox: `0 0 ${width} ${bottom + 26}`, role: "group", "aria-label": "Crowds over time" }, timeAxis(x, 0, bottom), bands);
}

/** @param {Life} life */
function showLife({ crowd, snapshots, events, first_seen: first, last_seen: last }) {
  const peak = d3.greatest(snapshots, (stage) => stage.members.length), stride = Math.ceil(snapshots.length / 10);
  if (!peak) return empty("Nothing is left of this crowd", "Its snapshots have been dropped, or its authors removed.");
  const track = { crowd, terms: peak.terms, sizes: snapshots.map((stage) => stage.members.length) };
  const stages = snapshots.filter((stage, i) => i % stride === 0 || stage === peak);
  return [
    card(`${moment(first)} to ${moment(last)}`, drawBands(snapshots.map((stage) => stage.at), [track])),
    html("div", { class: "columns" },
      html("div", {},
        card("What it talked about", table(["When", "Terms", "#Authors"], stages.map((stage) =>
          [when(stage.at), key(stage.terms.join(" · ")), number(stage.members.length)]))),
        card(`${count(peak.members.length, "author")} at its largest`, chips(peak.members.slice(0, 200).map((member) => key(member.author))))),
      listCard("Events", table(["When", "What"], events.map((event) => [when(event.at), describe(event, crowd)])))),
  ];
}

/** @param {Life["events"][number]} event @param {number} own */
function describe({ crowd, event, other }, own) {
  if (crowd !== own) return [crowdLink(crowd), event === "merged" ? " merged in" : " split off"];
  return other ? [event === "merged" ? "merged into " : "split from ", crowdLink(other)] : event;
}
