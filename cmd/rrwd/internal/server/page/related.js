// One item and what goes with it, or where to begin if none is chosen.
import { nothingYet } from "./advice.js";
import { get, unless } from "./api.js";
import { card, chips, choices, code, empty, heading, href, html, link, named, vertexLink } from "./dom.js";
import { list } from "./list.js";
import { live } from "./live.js";
import { cartButton, shelf } from "./shelf.js";

/** @import {Child} from "./dom.js" */
/** @import {Visit} from "./live.js" */

const month = `${30 * 1440}m`;
const tabs = Object.entries({ related: "Goes with", cluster: "Cluster", changes: "Changes", communities: "Community" });

/** The top of every view of one item. @param {Visit} visit @param {string} vertex @param {string} view */
export function itemHeading({ status }, vertex, view) {
  return html("div", {},
    heading(named(vertex), code(vertex), cartButton(status, vertex), status.applied_settings.hashtags && link("search", { words: vertex }, "Crowds about it")),
    html("div", { class: "tabs" }, choices("About this item", tabs.map(([to, text]) => [text, href(to, { vertex }), to === view]))));
}

/** @param {Visit} visit */
export function relatedView(visit) {
  const vertex = visit.query.get("vertex");
  if (!vertex) return [heading("Related items"), visit.status.baskets > 0 && shelf(visit, "Popular now", () => []), everyItem(visit)];
  return [itemHeading(visit, vertex, "related"), whileInGraph(visit, vertex, shelf(visit, "What goes with it", () => [vertex]))];
}

/** Shows a part while its vertex exists, and otherwise the way to its past. @param {Visit} visit @param {string} vertex @param {Child} part */
export function whileInGraph(visit, vertex, part) {
  return live(visit, async (signal) => {
    if (await get("vertices", { vertex }, signal).catch(unless(404))) return "present";
    const past = await get("changes/digest", { vertex, period: month, limit: 1 }, signal).catch(unless(404, 409));
    return past?.lasting ? "lasting" : past?.flickers ? "flickers" : "unknown";
  }, (state) => {
    if (state === "present") return part;
    return state === "unknown"
      ? empty("Not in the graph", ["It may have expired, or be waiting for the next update. ", link("search", { words: vertex }, "Search for it"), "."])
      : empty("No longer in the graph", ["It has expired or been removed. ", link("changes", { vertex, period: month, show: state }, "See the ties that it had"), "."]);
  });
}

/** @param {Visit} visit */
function everyItem(visit) {
  return list(visit, "items", 60, async ({ limit }, signal, after) => {
    const [page, status] = await Promise.all([get("vertices", { limit, after }, signal), get("status", {}, signal)]);
    return { ...page, total: status.vertices };
  }, ({ items }, pager) => items.length === 0 ? nothingYet(visit.status) : card("All items", chips(items.map(vertexLink)), pager));
}
