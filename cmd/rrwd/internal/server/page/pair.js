// Why two vertices belong together, since when, and on request the walks behind that.
import { get, unless } from "./api.js";
import { chart } from "./chart.js";
import { card, empty, heading, html, levelBadge, link, note, rows, table, vertexLink } from "./dom.js";
import { list, pageOf } from "./list.js";
import { live } from "./live.js";
import { together } from "./shelf.js";
import { count, moment, number } from "./text.js";

/** @import {TrendPoint, Walk} from "./api.js" */
/** @import {Visit} from "./live.js" */

/** @param {Visit} visit */
export function pairView(visit) {
  const vertex = visit.query.get("vertex"), member = visit.query.get("member");
  if (!vertex || !member) return [heading("A pair"), empty("This view is of two items", link("changes", {}, "Choose a pair among the changes."))];

  const evidence = live(visit, (signal) => get("explain", { vertex, member, limit: 1 }, signal).catch(unless(404)), (now) => now
    ? card("", html("p", { class: "answer" }, together(visit.status, now.together)), note(now.support > 0
      ? `${count(now.support, "walk holds", "walks hold")} both, which puts them in one cluster${now.walks.length ? ` up to level ${now.walks[0].level}` : ""}.`
      : "No walk holds both, so they share no cluster."))
    : card("", html("p", { class: "answer" }, "No tie now"), note("One of the two has expired or been removed.")));

  const trend = list(visit, "points", 10, async (window, signal) => {
    const points = (await get("trend", { vertex, member }, signal).catch(unless(404, 409)))?.items ?? [];
    return { points, ...pageOf(points.toReversed(), window) };
  }, ({ points, items }, pager) => points.at(0)?.at === points.at(-1)?.at
    ? card("Over time", note(visit.status.applied_settings.feed ? "There is no history yet. It begins with the first update after the build." : "The change feed is off, so there is no history."))
    : card("Over time", html("p", { class: "story" }, story(points)),
      note(`Only walks of level ${visit.status.applied_settings.min_level} or higher count here, by the setting min_level.`),
      chart(points.map((p) => [Date.parse(p.at), p.tie ? p.tie.level + 1 : 0]), (height) => height ? `level ${height - 1}` : "apart"),
      table(["When", "#Level", "#Walks"], items.map((p) => [moment(p.at), p.tie ? levelBadge(p.tie) : "apart", number(p.tie?.support ?? 0)])), pager));

  const deeper = html("details", { class: "card" }, html("summary", {}, "The walks behind the tie"));
  deeper.addEventListener("toggle", () => deeper.append(walks(visit, vertex, member)), { once: true });
  return [heading([vertexLink(vertex), " and ", vertexLink(member)]), evidence, trend, deeper];
}

/** Says when a pair joined and parted. @param {TrendPoint[]} points */
function story(points) {
  const now = points[points.length - 1].tie, start = moment(points[0].at);
  const joined = points.findLast((p, i) => i > 0 && p.tie && !points[i - 1].tie), parted = points.findLast((p, i) => i > 0 && !p.tie && points[i - 1].tie);
  const began = joined ? `They joined on ${moment(joined.at)} at level ${joined.tie?.level}` : `They were already joined when the history began on ${start}`;
  if (now) return `${began}, and are at level ${now.level} now.`;
  return parted ? `${began}, and parted on ${moment(parted.at)}.` : `They have been apart since the history began on ${start}.`;
}

/** @param {Visit} visit @param {string} vertex @param {string} member */
function walks(visit, vertex, member) {
  const stop = (/** @type {string} */ at) => html("span", { class: at === vertex || at === member ? "stop end" : "stop" }, vertexLink(at));
  const path = (/** @type {Walk} */ walk) => html("div", { class: "path" },
    stop(walk.start), walk.steps.flatMap((step) => [html("span", { class: "step" }, number(step.weight)), stop(step.to)]));

  return list(visit, "walks", 10, async (window, signal) => {
    const found = await get("explain", { vertex, member, ...window }, signal).catch(unless(404));
    return { items: found?.walks ?? [], total: found?.support ?? 0 };
  }, ({ items }, pager) => {
    const alike = d3.groups(items, (walk) => JSON.stringify([walk.start, walk.steps])).map(([, same]) => same);
    return items.length === 0 ? note("No walk holds both.") : [
      note("A walk may start anywhere. Each step takes a heavier edge than the last, and later steps have higher levels. The numbers are the weights."),
      rows(alike.map((same) => [path(same[0]), count(same.length, "walk"), levelBadge(same[0])])), pager,
    ];
  });
}
