// Draws a cluster: the vertex in the middle, members nearer the higher their level, and the steps
// of their walks between them.
import { nameOf } from "./api.js";
import { href, svg } from "./dom.js";
import { count, shorten } from "./text.js";

/** @import {Member, StepCount} from "./api.js" */
/** @typedef {Member & {label: string, width: number, x: number, y: number}} Pill */
/** @typedef {{source: Pill, target: Pill, walks: number}} Line */

const pillHeight = 28;

/** A phone gets fewer and shorter pills in a tall drawing, so that their text keeps its size. */
export function room() {
  return innerWidth < 700 ? { pills: 8, letters: 14, stretch: 0.6, width: 330 } : { pills: 14, letters: 28, stretch: 1.8, width: 760 };
}

/** @param {Member} member @returns {Pill} */
function newPill(member) {
  const label = shorten(nameOf(member.member), room().letters), ruler = new OffscreenCanvas(1, 1).getContext("2d");
  if (ruler) ruler.font = `600 13px ${getComputedStyle(document.body).fontFamily}`;
  return { ...member, label, width: (ruler?.measureText(label).width ?? 0) + 24, x: 0, y: 0 };
}

/** Joins the two directions of each step, and ties to the middle any member that no step does. @param {Pill[]} pills @param {StepCount[]} steps */
function linesOf(pills, steps) {
  const counts = d3.index(steps, (step) => step.from, (step) => step.to);
  const walks = (/** @type {Pill} */ a, /** @type {Pill} */ b) => counts.get(a.member)?.get(b.member)?.walks ?? 0;
  return pills.flatMap((source, i) => pills.slice(0, i)
    .map((target) => ({ source, target, walks: walks(source, target) + walks(target, source) }))
    .filter((line) => line.walks > 0 || line.target === pills[0]));
}

/** Orders members so that those with the thickest lines between them are neighbours. @param {Pill[]} members @param {Line[]} lines */
function chain(members, lines) {
  const runs = new Map(members.map((member) => [member, [member]]));
  for (const { source, target } of d3.sort(lines, (line) => -line.walks)) {
    const a = runs.get(source), b = runs.get(target);
    if (!a || !b || a === b) continue;
    const joined = [...(a.indexOf(source) < a.length / 2 ? a.toReversed() : a), ...(b.indexOf(target) < b.length / 2 ? b : b.toReversed())];
    for (const member of joined) runs.set(member, joined);
  }
  return [...new Set(runs.values())].flat();
}

/** Pushes overlapping pills apart, along the axis where that takes less. @param {Pill[]} pills */
function separate(pills) {
  const gap = 10, { stretch } = room();
  pills.forEach((a, i) => pills.slice(0, i).forEach((b, j) => {
    const dx = ((a.width + b.width) / 2 + gap) / stretch - Math.abs(a.x - b.x), dy = pillHeight + gap - Math.abs(a.y - b.y);
    if (dx <= 0 || dy <= 0) return;
    const axis = dx < dy ? "x" : "y", push = (Math.min(dx, dy) * (a[axis] < b[axis] ? -1 : 1)) / 2;
    a[axis] += push;
    (j === 0 ? a : b)[axis] += j === 0 ? push : -push; // the middle stays
  }));
}

/** @param {Pill[]} pills @param {Line[]} lines */
function layOut(pills, lines) {
  const members = pills.slice(1), [low = 0, high = 0] = d3.extent(members, (member) => member.level);
  const outer = 150 + 2.2 * members.length, radius = d3.scaleLinear([low, Math.max(high, low + 3)], [outer, 110]);
  const around = chain(members, lines).map((pill, i) => {
    const angle = (2 * Math.PI * (i + 0.5)) / members.length;
    return { pill, x: radius(pill.level) * Math.sin(angle), y: -radius(pill.level) * Math.cos(angle) };
  });
  // Each is drawn to its place ever more weakly, until only overlaps move it.
  for (let pull = 1; pull > 0.001; pull *= 0.93) {
    for (const { pill, x, y } of around) Object.assign(pill, { x: pill.x + pull * (x - pill.x), y: pill.y + pull * (y - pill.y) });
    separate(pills);
  }
  for (const pill of pills) pill.x *= room().stretch;
}

/** A line that bends towards the middle, clear of the pills between its ends. @param {Pill} a @param {Pill} b @param {number} straightness */
function course(a, b, straightness) {
  return `M${a.x},${a.y} Q${(straightness * (a.x + b.x)) / 2},${(straightness * (a.y + b.y)) / 2} ${b.x},${b.y}`;
}

/** @param {string} vertex @param {Member[]} members @param {StepCount[]} steps */
export function drawCluster(vertex, members, steps) {
  const pills = [{ member: vertex, level: 10, support: 0 }, ...members].map(newPill), lines = linesOf(pills, steps);
  layOut(pills, lines);
  const thickness = d3.scaleSqrt([0, d3.max(lines, (line) => line.walks) || 1], [0.6, 4]);
  const strokes = lines.map(({ source, target, walks }) => svg("path", {
    d: course(source, target, target === pills[0] ? 1 : 0.72), "stroke-width": thickness(walks), "stroke-dasharray": walks === 0 && "2 5",
  }));
  const light = (/** @type {?string} */ member) => lines.forEach((line, i) =>
    strokes[i].classList.toggle("lit", line.source.member === member || line.target.member === member));

  const shapes = pills.map((pill, i) => {
    const middle = i === 0, enter = () => light(pill.member), leave = () => light(null);
    return svg("a", {
      href: middle ? href("related", { vertex }) : href("pair", { vertex, member: pill.member }), class: middle ? "pill middle" : "pill", "--level": pill.level,
      transform: `translate(${pill.x} ${pill.y})`, pointerenter: enter, focus: enter, pointerleave: leave, blur: leave,
    },
    svg("title", {}, nameOf(pill.member), !middle && `: level ${pill.level}, ${count(pill.support, "walk")}`),
    svg("rect", { x: -pill.width / 2, y: -pillHeight / 2, width: pill.width, height: pillHeight, rx: pillHeight / 2 }),
    svg("text", { dy: "0.35em" }, pill.label));
  });
  const [left = 0, right = 0] = d3.extent(pills.flatMap((pill) => [pill.x - pill.width / 2, pill.x + pill.width / 2]));
  const [top = 0, bottom = 0] = d3.extent(pills, (pill) => pill.y);
  const width = Math.max(right - left + 16, room().width), height = Math.max(bottom - top + 2 * pillHeight, 400);
  const viewBox = [(left + right - width) / 2, (top + bottom - height) / 2, width, height].join(" ");
  return svg("svg", { class: "graph", viewBox, role: "group", "aria-label": "The cluster as a graph" }, strokes, shapes);
}
