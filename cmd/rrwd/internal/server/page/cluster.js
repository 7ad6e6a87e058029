// The cluster of one vertex, or where to begin if none is chosen.
import { get } from "./api.js";
import { card, chips, empty, heading, href, html, levelBadge, listCard, named, note, table, vertexLink } from "./dom.js";
import { drawCluster } from "./graph.js";
import { live } from "./live.js";
import { figures } from "./status.js";
import { count, number } from "./text.js";
import { tieWalks } from "./tie.js";

/** @import {Visit} from "./live.js" */

const mostDrawn = 30;

/** @param {Visit} visit */
export function clusterView(visit) {
  const vertex = visit.query.get("vertex");
  if (!vertex) return [heading("Clusters"), beginnings(visit)];

  const slider = html("input", { id: "level", type: "range", min: 0, max: 9, value: visit.query.get("level") ?? visit.status.applied_settings.min_level });
  const output = html("output", { for: "level" }, slider.value);
  const member = visit.query.get("member");
  const link = (/** @type {?string} */ to) => href("cluster", { vertex, level: slider.value, member: to });

  const cluster = live(visit, async (signal) => {
    const level = slider.valueAsNumber, page = await get("cluster", { vertex, min_level: level, limit: 200 }, signal);
    const drawn = page.items.slice(0, mostDrawn);
    const steps = await get("steps", { vertex: [vertex, ...drawn.map((m) => m.member)] }, signal);
    return { level, page, drawn, steps: steps.items };
  }, ({ level, page, drawn, steps }) => {
    if (page.total === 0) {
      return level > 0 ? empty(`No members at level ${level}`, "Move the slider to the left for a looser cluster.")
        : empty("This vertex is on no walk", "It has no edges. Give it one, or put it in a basket with another item.");
    }
    const rows = page.items.map((m) => [
      html("a", { href: link(m.member), id: `member-${encodeURIComponent(m.member)}`, "aria-current": m.member === member }, named(m.member)), levelBadge(m), number(m.support)]);
    return html("div", { class: "columns" },
      card("", drawCluster(vertex, drawn, steps, member, link), note(
        page.total > drawn.length && `The ${drawn.length} closest are drawn. `,
        "Nearer is a higher level; thicker is a step that more walks take. Choose a member to see why.")),
      listCard(count(page.total, "member"), table(["Member", "#Level", "#Support"], rows), page.next && note(`The first ${rows.length} are listed.`)));
  });
  slider.addEventListener("input", () => {
    output.value = slider.value;
    history.replaceState(null, "", link(member));
    void cluster.reload();
  });

  const related = live(visit, (signal) => get("related", { vertex }, signal).catch(() => ({ items: [] })), // the cluster tells of any failure
    ({ items }) => items.length > 0 && card("Most related", chips(items.map((item) => vertexLink(item.member)))));
  return [
    heading(named(vertex),
      html("a", { href: href("changes", { vertex }) }, "Its changes"),
      html("a", { href: href("communities", { vertex }) }, "Its community"),
      html("div", { class: "slider" }, html("label", { for: "level" }, "Level"), output, html("span", {}, "loose"), slider, html("span", {}, "tight"))),
    cluster,
    member && card([vertexLink(vertex), " and ", vertexLink(member), html("a", { class: "aside", href: href("trend", { vertex, member }) }, "Their trend")],
      tieWalks(visit, vertex, member)),
    related,
  ];
}

/** @param {Visit} visit */
function beginnings(visit) {
  const load = (/** @type {AbortSignal} */ signal) =>
    Promise.all([get("status", {}, signal), get("vertices", { limit: 120, after: visit.query.get("after") }, signal)]);
  return live(visit, load, ([status, page]) => page.items.length === 0
    ? empty("The graph is empty", "Import a file of edges or baskets, or queue an edge from SQL. This page follows by itself.",
      "rrwd import examples/shop.csv", "rrwd import --as baskets orders.csv", `SELECT ${status.graph}.add_edge('tent', 'stove', 1);`)
    : [card("", figures(status)), card("Choose a vertex, or press / to search", chips(page.items.map(vertexLink)),
      page.next && note(html("a", { id: "more", href: href("cluster", { after: page.next }) }, "Next vertices")))]);
}
