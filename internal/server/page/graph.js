// Draws a cluster: the vertex in the middle, members nearer the higher their level, and the steps
// of their walks between them.
import { svg } from "./dom.js";
import { count, shorten } from "./text.js";

/** @import {Member, StepCount} from "./api.js" */
/** @typedef {Member & d3.SimulationNodeDatum & {label: string, width: number, x: number, y: number}} Pill */
/** @typedef {{source: Pill, target: Pill, walks: number}} Line */

const pillHeight = 28, stretch = 1.7; // the drawing is wider than it is high

/** @param {Member} member @param {number} index @returns {Pill} */
function newPill(member, index) {
  const label = shorten(member.member, 22), ruler = new OffscreenCanvas(1, 1).getContext("2d");
  if (ruler) ruler.font = `600 13px ${getComputedStyle(document.body).fontFamily}`;
  const radius = 40 * Math.sqrt(index), angle = index * Math.PI * (3 - Math.sqrt(5)); // a sunflower's seeds
  return { ...member, label, width: (ruler?.measureText(label).width ?? 0) + 24, x: radius * Math.cos(angle), y: radius * Math.sin(angle) };
}

/** Joins the two directions of each step, and ties to the middle any member that no step does. @param {Pill[]} pills @param {StepCount[]} steps */
function linesOf(pills, steps) {
  const byKey = d3.index(pills, (pill) => pill.member);
  const walks = (/** @type {Pill} */ a, /** @type {Pill} */ b) =>
    d3.sum(steps, (step) => (byKey.get(step.from) === a && byKey.get(step.to) === b ? step.walks : 0));
  return pills.flatMap((source, i) => pills.slice(0, i)
    .map((target) => ({ source, target, walks: walks(source, target) + walks(target, source) }))
    .filter((line) => line.walks > 0 || line.target === pills[0]));
}

/** Pushes overlapping pills apart, along the axis where that takes less. @param {Pill[]} pills */
function separate(pills) {
  const gap = 10;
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
  const radius = d3.scaleSqrt([0, Math.max(pills.length - 1, 1)], [60, 150 + 2.5 * pills.length]);
  Object.assign(pills[0], { fx: 0, fy: 0 });
  d3.forceSimulation(pills)
    .force("level", d3.forceRadial((/** @type {Pill} */ pill) => radius(d3.mean(pills, (p, i) => (p.level === pill.level ? i : undefined)) ?? 0)).strength(0.6))
    .force("steps", d3.forceLink(lines.filter((line) => line.target !== pills[0])).distance(80).strength((line) => Math.min(line.walks / 60, 0.15)))
    .force("spread", d3.forceManyBody().strength(-160))
    .force("overlap", () => separate(pills))
    .stop().tick(300);
  for (let round = 0; round < 30; round++) separate(pills);
  for (const pill of pills) pill.x *= stretch;
}

/**
 * @param {string} vertex @param {Member[]} members @param {StepCount[]} steps
 * @param {?string} chosen @param {(member: ?string) => string} link
 */
export function drawCluster(vertex, members, steps, chosen, link) {
  const pills = [{ member: vertex, level: 10, support: 0 }, ...members].map(newPill), lines = linesOf(pills, steps);
  layOut(pills, lines);
  const thickness = d3.scaleSqrt([0, d3.max(lines, (line) => line.walks) || 1], [0.6, 4]);
  const strokes = lines.map(({ source, target, walks }) => svg("line", {
    x1: source.x, y1: source.y, x2: target.x, y2: target.y, "stroke-width": thickness(walks), "stroke-dasharray": walks === 0 && "2 5",
  }));
  const light = (/** @type {?string} */ member) => lines.forEach((line, i) =>
    strokes[i].classList.toggle("lit", line.source.member === member || line.target.member === member));
  light(chosen);

  const shapes = pills.map((pill, i) => {
    const middle = i === 0, enter = () => light(pill.member), leave = () => light(chosen);
    return svg("a", {
      href: link(middle ? null : pill.member), class: middle ? "pill middle" : "pill", "aria-current": pill.member === chosen, "--level": pill.level,
      transform: `translate(${pill.x} ${pill.y})`, pointerenter: enter, focus: enter, pointerleave: leave, blur: leave,
    },
    svg("title", {}, pill.member, !middle && `: level ${pill.level}, ${count(pill.support, "walk")}`),
    svg("rect", { x: -pill.width / 2, y: -pillHeight / 2, width: pill.width, height: pillHeight, rx: pillHeight / 2 }),
    svg("text", { dy: "0.35em" }, pill.label));
  });
  const [left = 0, right = 0] = d3.extent(pills.flatMap((pill) => [pill.x - pill.width / 2, pill.x + pill.width / 2]));
  const [top = 0, bottom = 0] = d3.extent(pills, (pill) => pill.y);
  const width = Math.max(right - left + 16, 760), height = Math.max(bottom - top + 2 * pillHeight, 400);
  const viewBox = [(left + right - width) / 2, (top + bottom - height) / 2, width, height].join(" ");
  return svg("svg", { class: "graph", viewBox, role: "group", "aria-label": "The cluster as a graph" }, strokes, shapes);
}
