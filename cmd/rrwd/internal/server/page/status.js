// How fresh the data is. An updater runs even with an empty queue, so a recent update with no
// changes is a quiet stream, and no recent update is a dead updater.
import { get } from "./api.js";
import { card, find, heading, html, listCard, note, table } from "./dom.js";
import { live, onStatus } from "./live.js";
import { ago, count, moment, number, secondsSince } from "./text.js";

/** @import {Status} from "./api.js" */
/** @import {Visit} from "./live.js" */

const lateSeconds = 90; // allows for cron's minute

/** @param {Status} [status] @returns {[state: string, brief: string, advice: string]} */
function judge(status) {
  if (!status) return ["stopped", "No connection", "The server or its database does not answer, or it needs a token."];
  const { now, queued, last_update_at: updated, oldest_queued_at: oldest } = status;
  const restart = "Check that rrwd serve, or a cron job with rrwd update, is running, and read its log.";
  if (!updated) return ["behind", "Never updated", restart];
  if (secondsSince(updated, now) > lateSeconds) {
    return ["stopped", `Last update ${ago(updated, now)}`, `The updater has stopped, or is in a long update, with ${count(queued, "change")} waiting. ${restart}`];
  }
  if (oldest && secondsSince(oldest, now) > 5) {
    return ["behind", `${count(queued, "change")} waiting`, `The oldest was queued ${ago(oldest, now)}, and the last update was ${ago(updated, now)}.`];
  }
  if (status.clock_held) {
    return ["behind", "Clock held", "Live events are applied, but the clock stays at the end of the imported history, so nothing expires. To go live, run rrwd settings clock=wall."];
  }
  return ["fresh", "Up to date", `The updater is alive: it last ran ${ago(updated, now)}. If nothing moves here, the stream is quiet.`];
}

export function startFreshness() {
  const pill = find("#freshness");
  onStatus((status) => {
    [pill.className, pill.textContent, pill.title] = judge(status);
  });
}

/** @param {Status} status */
export function figures(status) {
  const shown = Object.entries({ vertices: status.vertices, edges: status.edges, baskets: status.baskets || undefined, queued: status.queued, rejected: status.rejected || undefined });
  return html("dl", { class: "figures" }, shown.map(([name, n]) => n !== undefined && html("div", {}, html("dt", {}, name), html("dd", {}, number(n)))));
}

/** The settings that the results follow, each with any change that waits for an update. @param {Status} status */
function settingRows({ applied_settings: applied, settings: next }) {
  return Object.entries(applied).map(([name, value]) => [name, value === next[name] ? String(value) : `${value} (${next[name]} after the next update)`]);
}

/** @param {Visit} visit */
export function statusView(visit) {
  const summary = html("div");
  const show = (/** @type {Status | undefined} */ status) => {
    const [state, brief, advice] = judge(status);
    summary.replaceChildren(card(html("span", { class: state }, brief), html("p", {}, advice),
      status?.newest_event && note(`The newest event is of ${moment(status.newest_event)}.`), status && figures(status)));
  };
  show(visit.status);
  onStatus(show, visit.signal);
  const updates = live(visit, (signal) => get("updates", { limit: 15 }, signal), ({ items }) => items.length === 0
    ? note("None so far. Queue a change, or import a file.")
    : table(["When", "Kind", "#Changes", "#Walks"], items.map((u) => [moment(u.at), u.rebuild ? "build" : "repair", number(u.changes), number(u.walks)])));
  const settings = live(visit, (signal) => get("status", {}, signal).then(settingRows), (rows) => table(["Name", "Value"], rows));
  return [heading("Status"), html("div", { class: "columns" },
    html("div", {}, summary, card("Updates that changed something", updates)),
    listCard("Settings", settings))];
}
