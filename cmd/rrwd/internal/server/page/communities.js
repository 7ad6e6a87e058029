// The communities as a map of tiles, each as large as its community, and the members of one.
import { get, nameOf, Problem } from "./api.js";
import { card, chips, empty, heading, href, html, named, note, vertexLink } from "./dom.js";
import { live } from "./live.js";
import { count, number } from "./text.js";

/** @import {Community} from "./api.js" */
/** @import {Visit} from "./live.js" */

/** Turns the refusal that there are no communities into an answer. @param {unknown} error */
function unlessNone(error) {
  if (error instanceof Problem && error.status === 409) return null;
  throw error;
}

/** @param {Visit} visit */
export function communitiesView(visit) {
  const vertex = visit.query.get("vertex"), from = visit.query.get("from"), after = visit.query.get("after");
  const load = (/** @type {AbortSignal} */ signal) => Promise.all([
    get("communities/sizes", { limit: 40, after: from }, signal),
    vertex ? get("community", { vertex, limit: 200, after }, signal) : undefined,
  ]).catch(unlessNone);

  return [heading("Communities"), live(visit, load, (data) => {
    if (!data?.[0].total) {
      return empty("No communities yet", "A community is the one group of each vertex. Compute them once, or let updates keep them fresh.",
        "rrwd communities", "rrwd settings communities=true");
    }
    const [sizes, own] = data, [large, small] = [true, false].map((fits) => sizes.items.filter((c) => fits === (c.size * 16 >= sizes.items[0].size)));
    const chip = (/** @type {Community} */ c) => html("a", { href: href("communities", { vertex: c.leaders[0], from }) }, named(c.leaders[0]), ` · ${number(c.size)}`);
    return [
      vertex && own && (own.community === 0
        ? empty("This vertex has no community yet", "It came after the last pass.", "rrwd communities")
        : card(`Community ${own.community}: ${count(own.total, "member")}`, chips(own.items.map(vertexLink)),
          own.next && note(html("a", { id: "more", href: href("communities", { vertex, from, after: own.next }) }, "Next members")))),
      card(count(sizes.total, "community", "communities"), large.length > 0 && drawTiles(large, own?.community, from), chips(small.map(chip)),
        note("Each tile names the members with the most weight. ",
          sizes.next && html("a", { id: "smaller", href: href("communities", { from: sizes.next }) }, "Smaller communities"))),
    ];
  })];
}

/** @param {Community[]} communities @param {number | undefined} chosen @param {?string} from */
function drawTiles(communities, chosen, from) {
  const width = 230, height = 100;
  const root = d3.hierarchy(/** @type {Community & {children?: Community[]}} */ ({ community: 0, size: 0, leaders: [], children: communities }));
  const tiles = d3.treemap().tile(d3.treemapSquarify.ratio(1.2)).size([width, height])(/** @type {d3.HierarchyNode<unknown>} */ (root.sum((c) => c.size))).leaves();
  return html("div", { class: "tiles" }, tiles.map(({ x0, x1, y0, y1 }, i) => {
    const { community, size, leaders } = communities[i];
    return html("a", {
      href: href("communities", { vertex: leaders[0], from }), title: `${count(size, "member")}: ${leaders.map(nameOf).join(", ")}`, "aria-current": community === chosen,
      "--id": community, "--x": x0 / width, "--y": y0 / height, "--width": (x1 - x0) / width, "--height": (y1 - y0) / height,
    }, html("div", {}, html("b", {}, number(size)), leaders.map(named)));
  }));
}
