// Charts over time. Only their shapes are SVG, which stretches to any width; their text keeps its size.
import { html, svg } from "./dom.js";

/** @typedef {d3.ScaleTime<number, number>} Scale from times to percent of the width */
/** @typedef {[time: number, value: number]} Point */

const formats = /** @type {[d3.TimeInterval, string][]} */ ([
  [d3.timeMinute, "%H:%M:%S"], [d3.timeDay, "%H:%M"], [d3.timeYear, "%-d %b"],
]);

/** @param {Scale} x */
export function timeAxis(x) {
  const label = (/** @type {Date} */ time) => d3.timeFormat(formats.find(([interval]) => interval(time) < time)?.[1] ?? "%Y")(time);
  return html("div", { class: "axis", "aria-hidden": true }, x.ticks(innerWidth < 700 ? 3 : 6).map((time) => html("span", { "--x": x(time) }, label(time))));
}

/** Draws a value that holds from each point to the next. @param {Point[]} points @param {Scale} x @param {(value: number) => number} y */
export function steps(points, x, y) {
  const places = points.map(([time, value]) => /** @type {Point} */ ([x(time), y(value)]));
  return svg("svg", { class: "steps", viewBox: "0 0 100 100", preserveAspectRatio: "none", "aria-hidden": true },
    svg("path", { class: "area", d: d3.area().curve(d3.curveStepAfter).y0(100).y1(([, top]) => top)(places) ?? "" }),
    svg("path", { class: "outline", d: d3.line().curve(d3.curveStepAfter)(places) ?? "" }));
}

/** Draws whole numbers over time. A table must go with it, for those who cannot see it. @param {Point[]} points @param {(value: number) => string} label */
export function chart(points, label) {
  const first = points[0][0], [last, value] = points[points.length - 1], end = last + (last - first) / 40; // so that the last value has a width
  const x = d3.scaleTime([first, end], [0, 100]), y = d3.scaleLinear([0, d3.max(points, ([, v]) => v) || 1], [100, 0]).nice(4);
  return html("div", { class: "chart", "aria-hidden": true },
    html("div", { class: "plot" }, y.ticks(4).filter(Number.isInteger).map((tick) => html("span", { "--y": y(tick) }, label(tick))), steps([...points, [end, value]], x, y)),
    timeAxis(x));
}
