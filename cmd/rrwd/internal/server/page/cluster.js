// The cluster of one vertex, as a drawing and a list.
import { get } from "./api.js";
import { card, columns, empty, href, html, levelBadge, link, named, note, rows } from "./dom.js";
import { drawCluster, room } from "./graph.js";
import { list } from "./list.js";
import { itemHeading, relatedView, whileInGraph } from "./related.js";
import { count } from "./text.js";

/** @import {Visit} from "./live.js" */

/** @param {Visit} visit */
export function clusterView(visit) {
  const vertex = visit.query.get("vertex");
  if (!vertex) return relatedView(visit);

  const slider = html("input", { id: "level", type: "range", min: 0, max: 9, value: visit.query.get("level") ?? visit.status.applied_settings.min_level });
  const output = html("output", { for: "level" }, slider.value);
  const cluster = list(visit, "members", room().pills, async ({ limit }, signal, after) => {
    const level = slider.valueAsNumber, page = await get("cluster", { vertex, min_level: level, limit, after }, signal);
    const steps = await get("steps", { vertex: [vertex, ...page.items.map((m) => m.member)] }, signal);
    return { ...page, level, steps: steps.items };
  }, ({ level, items, steps }, pager) => {
    if (items.length === 0) {
      return level > 0 ? empty(`No members at level ${level}`, "Move the slider to the left for a looser cluster.")
        : empty("This item is on no walk", "It has no edges. Give it one, or put it in a basket with another item.");
    }
    return columns(
      card("", drawCluster(vertex, items, steps), note("The listed members are drawn. Nearer is a higher level; thicker is a step that more walks take. Choose a member to see why.")),
      card(`Members at level ${level} or higher`, rows(items.map((m) =>
        [link("pair", { vertex, member: m.member }, named(m.member)), count(m.support, "walk"), levelBadge(m)])), pager));
  });
  slider.addEventListener("input", () => {
    output.value = slider.value;
    history.replaceState(null, "", href("cluster", { vertex, level: slider.value }));
    void cluster.restart();
  });
  return [
    itemHeading(visit, vertex, "cluster"),
    html("div", { class: "toolbar slider" }, html("label", { for: "level" }, "Level"), output, html("span", {}, "loose"), slider, html("span", {}, "tight")),
    whileInGraph(visit, vertex, cluster),
  ];
}
