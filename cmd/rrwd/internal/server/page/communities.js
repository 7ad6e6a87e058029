// The communities by size, and the members of one.
import { command } from "./advice.js";
import { get, unless } from "./api.js";
import { card, chips, commands, empty, heading, href, html, named, note, rows, tag } from "./dom.js";
import { list } from "./list.js";
import { live } from "./live.js";
import { itemHeading, whileInGraph } from "./related.js";
import { count, moment, number } from "./text.js";

/** @import {Visit} from "./live.js" */

/** @param {Visit} visit */
export function communitiesView(visit) {
  const vertex = visit.query.get("vertex");
  const cure = () => commands([command(visit.status, "communities"), !visit.status.settings.communities && command(visit.status, "settings communities=true")]);
  const age = live(visit, (signal) => get("communities/status", {}, signal), ({ computed_at: at, changes, stale }) => {
    if (!at) return empty("No communities yet", "A community is the one group of each item. Compute them once, or let updates keep them fresh.", cure());
    return stale
      ? html("div", { class: "stale" }, `These communities are stale. They were computed on ${moment(at)}, ${count(changes, "change")} ago. To renew them:`, cure())
      : note(`Computed on ${moment(at)}.`);
  });
  return vertex ? [itemHeading(visit, vertex, "communities"), age, whileInGraph(visit, vertex, members(visit, vertex))] : [heading("Communities"), age, sizes(visit)];
}

/** @param {Visit} visit @param {string} vertex */
function members(visit, vertex) {
  const chip = (/** @type {string} */ item) => html("a", { href: href("related", { vertex: item }), "aria-current": item === vertex }, named(item));
  return list(visit, "members", 100, async ({ limit }, signal, after) =>
    await get("community", { vertex, limit, after }, signal).catch(unless(409)) ?? { community: undefined, items: [], total: 0 },
  ({ community, items, total }, pager) => {
    if (!community) return community === 0 && empty("It has no community yet", "It came after they were last computed.");
    // The item that was asked about leads every page.
    return card(`Community ${community}, with ${count(total, "member")}`, chips([vertex, ...items.filter((item) => item !== vertex)].map(chip)), pager);
  });
}

/** @param {Visit} visit */
function sizes(visit) {
  return list(visit, "communities", 15, async ({ limit }, signal, after) =>
    await get("communities/sizes", { limit, after }, signal).catch(unless(409)) ?? { items: [], total: 0 },
  ({ items }, pager) => items.length > 0 && card("The largest first, with their leading members", rows(items.map(({ community, size, leaders }) => [[
    html("h3", {}, html("a", { href: href("communities", { vertex: leaders[0] }) }, `Community ${community}`), tag(count(size, "member"))),
    html("div", { class: "bar", "--share": size / items[0].size }),
    note(leaders.flatMap((leader, i) => [i > 0 && " · ", named(leader)]), size > leaders.length && ` and ${number(size - leaders.length)} more`),
  ]])), pager));
}
