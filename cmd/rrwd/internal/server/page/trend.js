// How the level of one pair has developed.
import { get } from "./api.js";
import { timeAxis } from "./axis.js";
import { card, empty, heading, html, note, svg, vertexLink } from "./dom.js";
import { live } from "./live.js";
import { moment } from "./text.js";
import { tieWalks } from "./tie.js";

/** @import {TrendPoint} from "./api.js" */
/** @import {Visit} from "./live.js" */

/** @param {Visit} visit */
export function trendView(visit) {
  const vertex = visit.query.get("vertex"), member = visit.query.get("member");
  if (!vertex || !member) return empty("A trend is of two vertices", html("a", { href: "#/changes" }, "Choose a pair among the changes."));
  const trend = live(visit, (signal) => get("trend", { vertex, member }, signal), ({ items }) => items.at(0)?.at === items.at(-1)?.at
    ? empty("No history yet", "A trend begins with the first update after the build. A replay gives a file a history.", "rrwd import --as baskets --replay 1h FILE")
    : [drawTrend(items), note(`From ${moment(items[0].at)} to ${moment(items[items.length - 1].at)}.`)]);
  return [heading([vertexLink(vertex), " and ", vertexLink(member)]), card("Level over time", trend), card("The walks behind the tie now", tieWalks(visit, vertex, member))];
}

/** @param {TrendPoint[]} points */
function drawTrend(points) {
  const width = 1200, height = 280, left = 56, top = 12, bottom = height - 28;
  const time = (/** @type {TrendPoint} */ point) => Date.parse(point.at);
  const levels = points.flatMap((point) => point.tie?.level ?? []), apart = (d3.min(levels) ?? 5) - 1;
  const x = d3.scaleTime([time(points[0]), time(points[points.length - 1])], [left, width - 24]), y = d3.scaleLinear([apart, 9], [bottom, top]);
  const place = (/** @type {TrendPoint} */ point) => /** @type {[number, number]} */ ([x(time(point)), y(point.tie?.level ?? apart)]);
  const describe = (/** @type {TrendPoint} */ point) => `${moment(point.at)}: ${point.tie ? `level ${point.tie.level}, support ${point.tie.support}` : "not a member"}`;
  return svg("svg", { class: "trend", viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": points.slice(-10).map(describe).join("; ") },
    timeAxis(x, top, bottom),
    svg("g", { class: "axis" }, d3.range(apart, 10).flatMap((level) => [
      svg("line", { x1: left, x2: width - 24, y1: y(level), y2: y(level) }),
      svg("text", { x: left - 12, y: y(level), dy: "0.35em", "text-anchor": "end" }, level === apart ? "apart" : level),
    ])),
    svg("path", { class: "area", d: d3.area().curve(d3.curveStepAfter).y0(bottom).y1(([, at]) => at)(points.map(place)) ?? "" }),
    svg("path", { class: "line", d: d3.line().curve(d3.curveStepAfter)(points.map(place)) ?? "" }),
    points.slice(-200).map((point) => svg("circle", { cx: place(point)[0], cy: place(point)[1], r: 4 }, svg("title", {}, describe(point)))));
}
