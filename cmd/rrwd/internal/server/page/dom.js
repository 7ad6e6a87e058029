// Elements are built from nodes and text, never from markup, so a key cannot become HTML.
import { nameOf, queryString } from "./api.js";
import { moment } from "./text.js";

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
 * @param {Tag} tag @param {Attributes} [attributes] @param {Children} children
 */
export function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag @param {Attributes} [attributes] @param {Children} children
 */
export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** Finds an element of index.html. @param {string} selector */
export function find(selector) {
  return /** @type {HTMLElement} */ (document.querySelector(selector));
}

/** @param {string} view @param {Query} [query] */
export function href(view, query = {}) {
  return `#/${view}${queryString(query)}`;
}

/** @param {string} text */
export function key(text) {
  return html("bdi", {}, text);
}

/** Shows a vertex by its label, with the key as a tooltip. @param {string} vertex */
export function named(vertex) {
  return html("bdi", { title: nameOf(vertex) !== vertex && vertex }, nameOf(vertex));
}

/** @param {string} vertex */
export function vertexLink(vertex) {
  return html("a", { href: href("cluster", { vertex }) }, named(vertex));
}

/** @param {Child[]} items */
export function chips(items) {
  return html("ul", { class: "chips" }, items.map((item) => html("li", {}, item)));
}

/** @param {Child | Child[]} title @param {Children} children */
export function card(title, ...children) {
  return html("section", { class: "card" }, title && html("h2", {}, title), ...children);
}

/** A card that scrolls, to be as high as the column beside it. @param {string} title @param {Children} children */
export function listCard(title, ...children) {
  return html("section", { class: "card list" }, html("h2", {}, title), html("div", { class: "scroll" }, ...children));
}

/** @param {string} time */
export function when(time) {
  return html("time", { class: "note", datetime: time }, moment(time));
}

/** @param {Children} children */
export function note(...children) {
  return html("p", { class: "note" }, ...children);
}

/** @param {Child | Child[]} title @param {Children} controls */
export function heading(title, ...controls) {
  return html("div", { class: "heading" }, html("h1", {}, title), ...controls);
}

/** Says why there is nothing to show, and what to do. @param {string} title @param {Child} advice @param {string[]} commands */
export function empty(title, advice, ...commands) {
  return html("div", { class: "empty" }, html("h2", {}, title), html("p", {}, advice), commands.length > 0 && html("pre", {}, commands.join("\n")));
}

/** A heading that begins with "#" is that of a column of numbers. @param {string[]} headings @param {Children[]} rows */
export function table(headings, rows) {
  const classes = headings.map((text) => ({ class: text.startsWith("#") && "number" }));
  return html("table", {},
    html("thead", {}, html("tr", {}, headings.map((text, i) => html("th", classes[i], text.replace("#", ""))))),
    html("tbody", {}, rows.map((row) => html("tr", {}, row.map((cell, i) => html("td", classes[i], cell))))));
}

/** Links, of which one is the present choice. @param {string} label @param {[text: string, to: string, chosen: boolean][]} links */
export function choices(label, links) {
  return html("nav", { class: "choices", "aria-label": label },
    links.map(([text, to, chosen]) => html("a", { href: to, id: `${label} ${text}`.replaceAll(" ", "-"), "aria-current": chosen }, text)));
}

/** @param {{level: number} | undefined} tie */
export function levelBadge(tie) {
  return tie ? html("span", { class: "level", "--level": tie.level }, tie.level) : html("span", { class: "level none", title: "not a member" }, "–");
}
