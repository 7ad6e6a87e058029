// What changed in the clusters, the changes that matter first.
import { get } from "./api.js";
import { card, choices, empty, heading, href, html, levelBadge, note, table, vertexLink, when } from "./dom.js";
import { live } from "./live.js";
import { count, moment, number } from "./text.js";

/** @import {Change, Digest, Query} from "./api.js" */
/** @import {Visit} from "./live.js" */

const periods = Object.entries({ "5 minutes": "5m", Hour: "1h", Day: "1d", Week: "7d", Month: "30d" });

/** @param {Visit} visit */
export function changesView(visit) {
  const [vertex, flickers, until] = ["vertex", "flickers", "until"].map((name) => visit.query.get(name));
  const query = { vertex, period: visit.query.get("period") ?? "1d", until, flickers };
  const link = (/** @type {Query} */ change) => href("changes", { ...query, ...change });
  const load = (/** @type {AbortSignal} */ signal) => get("changes/digest", { ...query, limit: 40 }, signal);
  return [
    heading(vertex ? ["Changes around ", vertexLink(vertex)] : "Changes",
      choices("Period", periods.map(([text, period]) => [text, link({ period }), period === query.period]))),
    live(visit, load, (digest) => {
      const latest = until && html("a", { class: "aside", href: link({ until: null }) }, "Latest");
      if (digest.after === digest.last) return [explainNone(digest), latest && note(latest)];
      const earlier = !digest.cut && html("a", { id: "earlier", class: "aside", href: link({ until: digest.from }) }, "Earlier");
      const toggle = html("a", { id: "flickers", href: link({ flickers: flickers ? null : true }) }, flickers ? "Hide flickers" : "Show flickers");
      return html("div", { class: "columns" },
        card([`${moment(digest.from ?? 0)} to ${moment(digest.to ?? 0)}`, latest, earlier],
          note(`${count(digest.last - digest.after, "update")} made ${count(digest.lasting, "lasting change")} and ${count(digest.flickers, "flicker")}. `, digest.flickers > 0 && toggle),
          digest.changes.length ? table(["Change", "#Together now", "Level", "#Walks", "#Last changed", "#"], digest.changes.map(changeRow)) : note("Try a longer period.")),
        card("New or rising", digest.rising.length
          ? table(["Vertex", "#Gains", "#Expected"], digest.rising.map((v) =>
            [vertexLink(v.vertex), number(v.gains), v.new ? html("span", { class: "tag" }, "new") : v.expected.toFixed(1)]))
          : note("No vertex gained much more than its usual share.")));
    }),
  ];
}

/** @param {Digest} digest */
function explainNone(digest) {
  return digest.to && !digest.cut
    ? empty("No changes in this period", `The last was on ${moment(digest.to)}. Choose a longer period.`)
    : empty("No changes yet", "Changes appear here as updates apply them; a build is not listed. Queue some, or replay a file by its own times.",
      "rrwd import --as baskets --replay 1h FILE");
}

/** @param {Change} change */
function verb(change) {
  if (change.flicker) return ["flicker", "flickered in"];
  if (!change.old) return ["up", "joined"];
  if (!change.new) return ["down", "left"];
  return change.new.level > change.old.level ? ["up", "rose in"] : ["down", "fell in"];
}

/** @param {Change} change */
function changeRow(change) {
  const { vertex, member } = change, [direction, words] = verb(change);
  return [
    [vertexLink(member), html("span", { class: `verb ${direction}` }, words), vertexLink(vertex)],
    number(change.together),
    html("span", { class: "move" }, levelBadge(change.old), " → ", levelBadge(change.new)),
    number((change.new ?? change.old)?.support ?? 0),
    when(change.at),
    html("a", { href: href("trend", { vertex, member }), "aria-label": `Trend of ${vertex} and ${member}` }, "Trend"),
  ];
}
