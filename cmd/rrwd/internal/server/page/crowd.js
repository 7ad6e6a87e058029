// One crowd: what it says, who is in it, and its life. And one author.
import { get } from "./api.js";
import { chart } from "./chart.js";
import { authorLink, card, chips, choices, columns, empty, heading, href, html, key, link, note, rows, tag, termLinks, when } from "./dom.js";
import { list, pageOf } from "./list.js";
import { live } from "./live.js";
import { count, moment, number, shorten, span } from "./text.js";
import { timeControl } from "./time.js";

/** @import {Crowd, CrowdEvent, Query} from "./api.js" */
/** @import {Visit} from "./live.js" */

/** @param {string[]} terms */
export function title(terms) {
  return terms.length > 0 ? key(terms.slice(0, 3).join(" · ")) : "Unnamed crowd";
}

/** A crowd without an id is opened through a member. @param {Crowd} crowd @param {?string} at @param {boolean} [open] whether this is its own view */
export function crowdCard({ crowd, size, growth, terms, texts, authors, messages }, at, open) {
  const address = crowd ? { crowd, at } : { author: messages[0]?.author ?? authors[0] };
  return html("article", { class: "crowd" },
    html("div", { class: "line" },
      html(open ? "h2" : "h3", {}, open ? title(terms) : link("crowd", address, title(terms))),
      growth === size ? tag(crowd ? "new" : "forming") : growth > 0 && tag(`${number(growth)} more lately`),
      html("span", { class: "note" }, count(size, "author"), texts && texts < size ? `, ${count(texts, "different text")}` : null)),
    termLinks(terms),
    at && messages.some((m) => Date.parse(m.at) > Date.parse(at)) && note("Its messages of that time are not kept. These are later ones."),
    messages.map((m) => html("blockquote", {},
      m.text && html("p", { dir: "auto" }, shorten(m.text, 400)),
      note(authorLink(m.author), " · ", when(m.at), !m.text && m.message_id && [" · message ", key(m.message_id)]))),
    open ? messages.some((m) => !m.text) && note("With the setting keep_texts=true, new messages show their texts here.")
      : note("Authors: ", authors.flatMap((author, i) => [i > 0 && ", ", authorLink(author)]),
        size > authors.length && [" and ", link("crowd", address, `${number(size - authors.length)} more`)]));
}

/** @param {Visit} visit */
export function crowdView(visit) {
  const { query } = visit, [crowd, author, at, ever] = ["crowd", "author", "at", "ever"].map((name) => query.get(name));
  const to = (/** @type {Query} */ change) => href("crowd", { ...Object.fromEntries(query), ...change });
  const authors = list(visit, "authors", 60, (window, signal) => get("crowd/authors", { crowd, author, ever, at: ever ? null : at, ...window }, signal), (page, pager) =>
    card("Authors", crowd && choices("Authors", [["At this time", to({ ever: null }), !ever], ["At any time", to({ ever: true }), Boolean(ever)]]),
      chips(page.authors.map(authorLink)), pager));

  if (!crowd) {
    return [heading("A forming crowd"), columns(live(visit, async (signal) => {
      const [found] = (await get("crowds/cards", { author }, signal)).items;
      if (found?.crowd) location.replace(href("crowd", { crowd: found.crowd }));
      return found;
    }, (found) => found
      ? card("", crowdCard(found, null, true), note("The next snapshot gives it a number, and its history begins there."))
      : empty("This crowd has dispersed", author && ["It was opened through ", authorLink(author), ", who is in no crowd now."])), authors)];
  }

  const life = list(visit, "snapshots", 8, async (window, signal) => {
    const [{ items: [found] }, now, outline] = await Promise.all([
      get("crowds/cards", { crowd, at }, signal), get("crowds/moment", { at }, signal), get("crowd", { crowd, outline: true }, signal)]);
    const stages = outline.snapshots, wanted = Date.parse(at ?? now.at ?? outline.last_seen);
    // A time outside its life leads to the nearest one inside.
    const nearest = d3.least(stages, (stage) => Math.abs(Date.parse(stage.at) - wanted));
    if (!found && nearest && nearest.at !== at) location.replace(to({ at: nearest.at }));
    return { found, shown: now.at, outline, ...pageOf(stages.toReversed(), window) };
  }, ({ found, shown, outline: { snapshots, events, first_seen: first, last_seen: last }, items }, pager) => {
    if (!found || !shown) return snapshots.length === 0 && empty("Nothing is left of this crowd", "Its snapshots have been dropped, or its authors removed.");
    const times = snapshots.map((stage) => Date.parse(stage.at)), now = Date.parse(shown);
    const end = events.find((event) => String(event.crowd) === crowd && Date.parse(event.at) > Date.parse(last));
    return [
      html("div", { class: "toolbar" }, timeControl({
        at: shown, chosen: Boolean(at) && !(end && now === times.at(-1)), earlier: times.findLast((time) => time < now),
        later: times.find((time) => time > now) ?? (Boolean(at) && !end && null),
      }, (time) => to({ at: time }))),
      card("", crowdCard(found, at, true)),
      card([end ? "Its life" : "Its life so far", html("span", { class: "note" }, span(first, last))],
        snapshots.length > 1 && chart(snapshots.map((stage, i) => [times[i], stage.size]), number),
        rows(items.map((stage) => [[html("a", { href: to({ at: stage.at }) }, moment(stage.at)), termLinks(stage.terms)], count(stage.size, "author")])), pager),
    ];
  });
  const events = list(visit, "events", 10, async (window, signal) => pageOf((await get("crowd", { crowd, outline: true }, signal)).events.toReversed(), window),
    ({ items }, pager) => items.length > 0 && card("Events", rows(items.map((event) => [html("p", {}, describe(event, Number(crowd))), when(event.at)])), pager));
  return [heading(`Crowd ${crowd}`), columns(life, [authors, events])];
}

/** @param {CrowdEvent} event @param {number} own */
function describe({ crowd, event, other }, own) {
  const crowdLink = (/** @type {number} */ id) => link("crowd", { crowd: id }, `crowd ${id}`);
  if (crowd !== own) return [crowdLink(crowd), event === "merged" ? " merged in" : " split off"];
  return other ? [event === "merged" ? "merged into " : "split from ", crowdLink(other)] : event;
}

/** Lists the crowds of any time that had some words or an author. @param {Visit} visit @param {string} name @param {Query} query @param {string | false} none */
export function crowdMatches(visit, name, query, none) {
  return list(visit, "crowds", 10, async (window, signal) => {
    const [now, page] = await Promise.all([get("crowds/moment", {}, signal), get("crowds/search", { ...query, ...window }, signal)]);
    return { ...page, now: now.at };
  }, ({ items, now }, pager) => items.length === 0
    ? none && card(name, note(none))
    : card(name, rows(items.map((m) => [
      [html("h3", {}, link("crowd", m.crowd ? { crowd: m.crowd, at: m.last === now ? null : m.last } : { author: m.author }, title(m.terms))), note(span(m.first, m.last)), termLinks(m.terms)],
      m.crowd ? `up to ${count(m.peak_size, "author")}` : [tag("forming"), count(m.peak_size, "author")],
    ])), pager));
}

/** @param {Visit} visit */
export function authorView(visit) {
  const author = visit.query.get("author") ?? "";
  const now = live(visit, (signal) => get("author", { author }, signal), ({ messages, muted, terms, nearest }) => [
    card("Now", html("p", {}, count(messages, "active message"), muted && ". This author is muted", "."), terms?.length ? [note("Terms shared with others:"), termLinks(terms)] : null),
    nearest.length > 0 && card(`The ${number(nearest.length)} most alike`, rows(nearest.map((near) =>
      [[authorLink(near.author), note(key(near.terms.join(" · ")))], near.same_crowd && tag("same crowd")]))),
  ]);
  return [heading(key(author), tag("author")), columns(crowdMatches(visit, "Crowds", { author }, "This author has been in no crowd, or has been erased."), now)];
}
