// The walks that put two vertices in one cluster.
import { get } from "./api.js";
import { html, levelBadge, note, table, vertexLink } from "./dom.js";
import { live } from "./live.js";
import { count, number } from "./text.js";

/** @import {Walk} from "./api.js" */
/** @import {Visit} from "./live.js" */

const mostPaths = 8;

/** @param {Visit} visit @param {string} vertex @param {string} member */
export function tieWalks(visit, vertex, member) {
  const stop = (/** @type {string} */ at) => html("span", { class: at === vertex || at === member ? "stop end" : "stop" }, vertexLink(at));
  const path = (/** @type {Walk} */ walk) => html("div", { class: "path" },
    stop(walk.start), walk.steps.flatMap((step) => [html("span", { class: "step" }, number(step.weight)), stop(step.to)]));

  return live(visit, (signal) => get("explain", { vertex, member, limit: 100 }, signal), ({ together, in_baskets: inBaskets, support, walks }) => {
    const evidence = inBaskets ? `Together in ${count(together, "basket")}. ` : together > 0 ? `Their edge weighs ${number(together)}. ` : "They have no edge. ";
    if (support === 0) return note(evidence, "No walk holds both, so they share no cluster at any level. Choose another member.");
    const alike = d3.groups(walks, (walk) => JSON.stringify([walk.start, walk.steps])).map(([, same]) => same).slice(0, mostPaths);
    const shown = d3.sum(alike, (same) => same.length);
    return [
      note(evidence, count(support, "walk holds", "walks hold"), " both", shown < support && `; these are the ${shown} that tie them closest`,
        ". Each step takes a heavier edge than the last, and later steps have higher levels."),
      table(["Path, with the weight of each step", "#Level", "#Walks"], alike.map((same) => [path(same[0]), levelBadge(same[0]), same.length])),
    ];
  });
}
