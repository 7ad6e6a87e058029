// What changed in the clusters, the changes that matter first.
import { noHistory } from "./advice.js";
import { get } from "./api.js";
import { card, choices, empty, heading, href, html, levelBadge, link, named, note, rows, tag, vertexLink, when } from "./dom.js";
import { list } from "./list.js";
import { itemHeading } from "./related.js";
import { together } from "./shelf.js";
import { count, moment, number, span } from "./text.js";
import { periodOf } from "./time.js";

/** @import {Change, Digest, Query, Status} from "./api.js" */
/** @import {Visit} from "./live.js" */

const periods = { "5 min": 5, Hour: 60, Day: 1440, Week: 7 * 1440, Month: 30 * 1440 };
const kinds = /** @type {const} */ ([
  { show: "lasting", title: "Lasting", about: "Pairs that joined, parted, or changed their level." },
  { show: "flickers", title: "Flickers", about: "Pairs that ended where they began, or that few walks support." },
  { show: "risers", title: "New or rising", about: "Items that are new, or gained much more than their usual share." },
]);

/** @param {Visit} visit */
export function changesView(visit) {
  const { query, status } = visit, vertex = query.get("vertex"), kind = kinds.find(({ show }) => show === query.get("show")) ?? kinds[0];
  const to = (/** @type {Query} */ change) => href("changes", { ...Object.fromEntries(query), ...change });
  const { period, until, controls } = periodOf(query, periods, to);

  const changes = list(visit, "changes", 20, async (window, signal) => {
    const { first, items: [last], total: updates } = await get("updates", { limit: 1 }, signal), begun = updates > 1 || last?.rebuild === false;
    const digest = begun && await get("changes/digest", { vertex, period, until: until ?? last.at, only_flickers: kind.show === "flickers", ...window }, signal);
    return { digest, first, last, total: digest ? digest[kind.show] : 0 };
  }, ({ digest, first, last, total }, pager) => {
    if (!digest || !first) return noHistory(status);
    return [controls(first, last.at), digest.after === digest.last ? explainNone(digest, first, to) : card(
      [span(digest.from ?? first, digest.to ?? last.at), html("span", { class: "note" }, count(digest.last - digest.after, "update"))],
      choices("Kind", kinds.map(({ show, title }) => [`${title} (${number(digest[show])})`, to({ show }), show === kind.show])),
      note(kind.about, total === 0 && " This period has none."),
      rows(kind.show === "risers"
        ? digest.rising.map((v) => [vertexLink(v.vertex), `gained ${number(v.gains)}`, v.new ? tag("new") : `, expected ${v.expected.toFixed(1)}`])
        : digest.changes.map((change) => changeRow(status, change))),
      pager)];
  });
  return [vertex ? itemHeading(visit, vertex, "changes") : heading("Changes"), changes];
}

/** @param {Digest} digest @param {string} first @param {(change: Query) => string} to */
function explainNone(digest, first, to) {
  if (!digest.to) return empty("This is before the history", [`It begins on ${moment(first)}. `, html("a", { href: to({ until: d3.timeDay.offset(new Date(first), 1).toISOString(), period: null }) }, "Show its first day"), "."]);
  return digest.cut
    ? empty("Nothing has changed since the build", `The graph was built on ${moment(digest.to)}, and a build lists no changes.`)
    : empty("No changes in this period", ["The last before it was on ", html("a", { href: to({ until: digest.to }) }, moment(digest.to)), "."]);
}

/** @param {Change} change */
function verb(change) {
  if (change.flicker) return ["flicker", "flickered with"];
  if (!change.old) return ["up", "joined"];
  if (!change.new) return ["down", "left"];
  return change.new.level > change.old.level ? ["up", "drew closer to"] : ["down", "drifted from"];
}

/** @param {Status} status @param {Change} change @returns {Parameters<typeof rows>[0][number]} */
function changeRow(status, change) {
  const { vertex, member } = change, [direction, words] = verb(change);
  return [
    [link("pair", { vertex, member }, named(member), " ", html("span", { class: `verb ${direction}` }, words), " ", named(vertex)),
      note(change.together > 0 ? `${together(status, change.together)} now` : "No direct tie now", " · ", when(change.at))],
    levelBadge(change.old), "→", levelBadge(change.new),
  ];
}
