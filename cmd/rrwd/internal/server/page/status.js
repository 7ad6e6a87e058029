// How fresh the data is. An updater runs even with an empty queue, so a recent update with no
// changes is a quiet stream, and no recent update is a dead updater.
import { command, diagnose, needsToken } from "./advice.js";
import { get } from "./api.js";
import { card, columns, find, heading, html, note, table } from "./dom.js";
import { list } from "./list.js";
import { live, onStatus } from "./live.js";
import { ago, count, moment, number, secondsSince } from "./text.js";

/** @import {Status} from "./api.js" */
/** @import {Visit} from "./live.js" */

const lateSeconds = 90; // allows for cron's minute

/** @param {Status | Error} status @returns {[state: string, brief: string, advice: string]} */
function judge(status) {
  if (status instanceof Error) return ["stopped", ...diagnose(status)];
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
    return ["behind", "Clock held", `Live events are applied, but the clock stays at the end of the imported history, so nothing expires. To go live, run ${command(status, "settings clock=wall")}.`];
  }
  if (document.querySelector("main .stale")) return ["behind", "Partly stale", "Updates are running, but part of this view is older. It says why."];
  return ["fresh", "Up to date", `The updater is alive: it last ran ${ago(updated, now)}. If nothing moves here, the stream is quiet.`];
}

export function startFreshness() {
  const pill = find("#freshness");
  onStatus((status) => {
    [pill.className, pill.textContent, pill.title] = judge(status);
    const trouble = status instanceof Error && !needsToken(status) ? `${pill.textContent}, so what you see may be out of date. ${pill.title} This page keeps trying.` : "";
    if (find("#trouble").textContent !== trouble) find("#trouble").textContent = trouble; // or a screen reader would repeat it
  });
}

/** @param {Status} status */
function figures(status) {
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
  const show = (/** @type {Status | Error} */ status) => {
    const [state, brief, advice] = judge(status);
    summary.replaceChildren(card(html("span", { class: state }, brief), html("p", {}, advice),
      !(status instanceof Error) && [status.newest_event && note(`The newest event is of ${moment(status.newest_event)}.`), figures(status)]));
  };
  show(visit.status);
  onStatus(show, visit.signal);
  const updates = list(visit, "updates", 15, (window, signal) => get("updates", window, signal), ({ items }, pager) => items.length === 0
    ? note(visit.status.applied_settings.feed ? "None so far. Queue a change, or import a file." : "They are not kept while the change feed is off.")
    : [table(["When", "Kind", "#Changes", "#Walks"], items.map((u) => [moment(u.at), u.rebuild ? "build" : "repair", number(u.changes), number(u.walks)])), pager]);
  const settings = live(visit, (signal) => get("status", {}, signal).then(settingRows), (rows) => table(["Name", "Value"], rows));
  return [heading("Status"), columns([summary, card("Updates that changed something", updates)], card("Settings", settings))];
}
