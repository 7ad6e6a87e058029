import { svg } from "./dom.js";

const formats = /** @type {[d3.TimeInterval, string][]} */ ([
  [d3.timeMinute, "%H:%M:%S"], [d3.timeDay, "%H:%M"], [d3.timeYear, "%-d %b"],
]);

/** Draws times along the foot of a chart, with a rule up from each. @param {d3.ScaleTime<number, number>} x @param {number} top @param {number} bottom */
export function timeAxis(x, top, bottom) {
  const label = (/** @type {Date} */ time) => d3.timeFormat(formats.find(([interval]) => interval(time) < time)?.[1] ?? "%Y")(time);
  return svg("g", { class: "axis" }, x.ticks(8).flatMap((time) => [
    svg("line", { x1: x(time), x2: x(time), y1: top, y2: bottom }),
    svg("text", { x: x(time), y: bottom + 18, "text-anchor": "middle" }, label(time)),
  ]));
}
