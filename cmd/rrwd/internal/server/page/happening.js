// What is happening, or was at some time: the alerts, and the crowds that are new or growing.
import { noCrowds } from "./advice.js";
import { get } from "./api.js";
import { crowdCard } from "./crowd.js";
import { card, choices, columns, empty, heading, href, html, key, link, note, rows, tag, when } from "./dom.js";
import { list } from "./list.js";
import { live } from "./live.js";
import { count, moment, number } from "./text.js";
import { timeControl } from "./time.js";

/** @import {Alert, Query, Status} from "./api.js" */
/** @import {Visit} from "./live.js" */

const orders = Object.entries({ growth: "New and growing", newest: "Newest", size: "Largest" });
const kinds = { new_crowd: "New crowd", growing_crowd: "Growing crowd", rising_tag: "Rising tag", new_tie: "New tie" };

/** @param {Visit} visit */
export function happeningView(visit) {
  const at = visit.query.get("at"), sort = visit.query.get("sort") ?? "growth";
  const to = (/** @type {Query} */ change) => href("happening", { at, sort, ...change });
  const time = live(visit, (signal) => get("crowds/moment", { at }, signal), (now) =>
    timeControl({ at: now.at ?? at, chosen: Boolean(at), earlier: now.earlier, later: Boolean(at) && (now.later ?? null) }, (chosen) => to({ at: chosen })));

  const alerts = list(visit, "alerts", innerWidth < 700 ? 3 : 8, (window, signal) => get("alerts/latest", { until: at, ...window }, signal), ({ items }, pager) =>
    card("Alerts", items.length > 0 ? rows(items.map((alert) => alertRow(visit.status, alert))) : note(`None${at ? " until then" : ""}. An alert needs ${visit.status.applied_settings.alert_size} authors, by the setting alert_size.`), pager));

  const crowds = list(visit, "crowds", 6, async (window, signal) => {
    const [now, page] = await Promise.all([get("crowds/moment", { at }, signal), get("crowds/cards", { at, sort, ...window }, signal)]);
    return { now, ...page };
  }, ({ now, items, total }, pager) => {
    if (!now.at) return now.later ? empty("This is before the history", ["It begins on ", html("a", { href: to({ at: now.later }) }, moment(now.later)), "."]) : noCrowds(visit.status);
    return card([`${count(total, "crowd")} among ${count(now.active, "active author")}`, when(now.at), link("crowds", { until: at }, "Over time")],
      now.waiting ? note(`${count(now.waiting, "message")} will count from the next preview.`) : null,
      total > 0 ? choices("Order", orders.map(([order, text]) => [text, to({ sort: order }), order === sort])) : note("No two authors were talking about the same thing."),
      items.map((crowd) => crowdCard(crowd, at)), pager);
  });
  return [heading(at ? "What was happening" : "What is happening", time), columns(alerts, crowds, "left")];
}

/** @param {Status} status @param {Alert} alert @returns {Parameters<typeof rows>[0][number]} */
function alertRow(status, { at, kind, terms, size, baseline, total, crowd }) {
  const [vertex, member] = terms, unit = kind.endsWith("crowd") || status.applied_settings.hashtags ? "authors" : "baskets";
  const address = kind === "rising_tag" ? href("related", { vertex })
    : kind === "new_tie" ? href("pair", { vertex, member })
    : crowd ? href("crowd", { crowd, at }) : href("search", { words: terms[0] });
  return [[
    html("div", { class: "line" }, tag(kinds[kind]), when(at)),
    html("h3", {}, html("a", { href: address }, key(terms.join(" · ")))),
    note(`${number(size)} of ${number(total)} ${unit}, up from ${number(baseline)}`),
  ]];
}
