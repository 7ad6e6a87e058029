// Elements are built from nodes and text, never from markup, so a key cannot become HTML.
import { nameOf, queryString } from "./api.js";
import { moment, shorten } from "./text.js";

/** @import {Query} from "./api.js" */
/** @typedef {Node | string | number | false | null | undefined} Child */
/** @typedef {(Child | Child[])[]} Children */
/** @typedef {Record<string, string | number | boolean | undefined | ((event: any) => void)>} Attributes */

/** @param {Children} children */
export function nodes(...children) {
  return children.flat().flatMap((child) => (child instanceof Node ? child : child || child === 0 ? new Text(String(child)) : []));
}

/**
 * A function among the attributes is a listener, and a name that begins with "--" is a CSS property.
 * @template {HTMLElement | SVGElement} E
 * @param {E} element @param {Attributes} attributes @param {Children} children
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (name.startsWith("--")) element.style.setProperty(name, String(value));
    else if (value !== undefined && value !== false) element.setAttribute(name, String(value));
  }
  element.append(...nodes(...children));
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} kind @param {Attributes} [attributes] @param {Children} children
 */
export function html(kind, attributes = {}, ...children) {
  return fill(document.createElement(kind), attributes, children);
}

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} kind @param {Attributes} [attributes] @param {Children} children
 */
export function svg(kind, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", kind), attributes, children);
}

/** Finds an element of index.html. @param {string} selector */
export function find(selector) {
  return /** @type {HTMLElement} */ (document.querySelector(selector));
}

/** @param {string} view @param {Query} [query] */
export function href(view, query = {}) {
  return `#/${view}${queryString(query)}`;
}

/** Shows a user's text, and if it is long, only its start. @param {string} text @param {string} [tooltip] */
export function key(text, tooltip) {
  const brief = shorten(text, 80);
  return html("bdi", { title: tooltip ?? (brief !== text && text) }, brief);
}

/** Shows a vertex by its label, with the key as a tooltip. @param {string} vertex */
export function named(vertex) {
  return key(nameOf(vertex), nameOf(vertex) === vertex ? undefined : vertex);
}

/** Shows the key of a vertex that has a label. @param {string} vertex */
export function code(vertex) {
  return nameOf(vertex) !== vertex && html("span", { class: "note" }, key(vertex));
}

/** @param {string} view @param {Query} query @param {Children} children */
export function link(view, query, ...children) {
  return html("a", { href: href(view, query) }, ...children);
}

/** @param {string} vertex */
export function vertexLink(vertex) {
  return link("related", { vertex }, named(vertex));
}

/** @param {string} author */
export function authorLink(author) {
  return link("author", { author }, key(author));
}

/** @param {string[]} terms */
export function termLinks(terms) {
  return chips(terms.map((words) => link("search", { words }, key(words))));
}

/** @param {Child[]} items */
export function chips(items) {
  return html("ul", { class: "chips" }, items.map((item) => html("li", {}, item)));
}

/** A list whose rows have a main part, and figures beside or below it. @param {[main: Child | Child[], ...aside: Children][]} items */
export function rows(items) {
  return html("ul", { class: "rows" }, items.map(([main, ...aside]) =>
    html("li", {}, html("div", {}, main), aside.length > 0 && html("div", { class: "aside" }, ...aside))));
}

/** @param {Child | Child[]} title @param {Children} children */
export function card(title, ...children) {
  return html("section", { class: "card" }, title && html("h2", {}, title), ...children);
}

/** Sets two columns side by side, if there is room. @param {Child | Child[]} left @param {Child | Child[]} right @param {"left" | "right"} [narrow] */
export function columns(left, right, narrow = "right") {
  return html("div", { class: `columns narrow-${narrow}` }, html("div", {}, left), html("div", {}, right));
}

/** @param {string} time */
export function when(time) {
  return html("time", { class: "note", datetime: time }, moment(time));
}

/** @param {Children} children */
export function note(...children) {
  return html("p", { class: "note" }, ...children);
}

/** @param {string} text */
export function tag(text) {
  return html("span", { class: "tag" }, text);
}

/** @param {Child | Child[]} title @param {Children} controls */
export function heading(title, ...controls) {
  return html("div", { class: "heading" }, html("h1", {}, title), ...controls);
}

/** @param {(string | false)[]} lines */
export function commands(lines) {
  return lines.some(Boolean) && html("div", { class: "commands" }, lines.map((line) => line && html("code", {}, line)));
}

/** Says why there is nothing to show, and what to do. @param {string} title @param {Child | Child[]} advice @param {Children} children */
export function empty(title, advice, ...children) {
  return html("div", { class: "empty" }, html("h2", {}, title), html("p", {}, advice), ...children);
}

/** A heading that begins with "#" is that of a column of numbers. @param {string[]} headings @param {Children[]} lines */
export function table(headings, lines) {
  const classes = headings.map((text) => ({ class: text.startsWith("#") && "number" }));
  return html("table", {},
    html("thead", {}, html("tr", {}, headings.map((text, i) => html("th", classes[i], text.replace("#", ""))))),
    html("tbody", {}, lines.map((row) => html("tr", {}, row.map((cell, i) => html("td", classes[i], cell))))));
}

/** Links, of which one is the present choice. @param {string} label @param {[text: string, to: string, chosen: boolean][]} links */
export function choices(label, links) {
  return html("nav", { class: "choices", "aria-label": label },
    links.map(([text, to, chosen], i) => html("a", { href: to, id: `${label.replaceAll(" ", "-")}-${i}`, "aria-current": chosen }, text)));
}

/** @param {{level: number} | undefined} tie */
export function levelBadge(tie) {
  return tie ? html("span", { class: "level", "--level": tie.level, title: "level" }, tie.level) : html("span", { class: "level none", title: "not a member" }, "–");
}
