// What goes with some items, each with its reason; and the cart, which is kept while the tab is open.
import { get, nameOf, stored } from "./api.js";
import { card, code, find, html, link, named, note, vertexLink } from "./dom.js";
import { list } from "./list.js";
import { count, number } from "./text.js";

/** @import {Status, Suggestion} from "./api.js" */
/** @import {Visit} from "./live.js" */

const kept = stored("cart");

/** @returns {string[]} */
export function cart() {
  return JSON.parse(kept.get() ?? "[]");
}

export function showCart() {
  Object.assign(find("#cart"), { hidden: cart().length === 0, textContent: `Cart (${cart().length})` });
}

/** Puts an item into the cart or takes it out, and tells the window. Hashtags have no cart. @param {Status} status @param {string} vertex */
export function cartButton(status, vertex) {
  const button = html("button", { class: "add", id: `add-${encodeURIComponent(vertex)}` });
  const label = () => {
    button.textContent = cart().includes(vertex) ? "Remove" : "Add to cart";
    button.ariaLabel = `${button.textContent}: ${nameOf(vertex)}`;
  };
  button.addEventListener("click", () => {
    kept.set(JSON.stringify(cart().includes(vertex) ? cart().filter((item) => item !== vertex) : [...cart(), vertex]));
    label();
    showCart();
    dispatchEvent(new Event("cart"));
  });
  label();
  return !status.applied_settings.hashtags && button;
}

/** Says in a line how often two vertices occur together. @param {Status} status @param {number} weight */
export function together(status, weight) {
  if (!status.baskets) return weight > 0 ? `Tied with a weight of ${number(weight)}` : "No direct tie";
  const unit = status.applied_settings.hashtags ? "message" : "basket";
  return weight > 0 ? `Together in ${count(weight, unit)}` : `Never in one ${unit}`;
}

/** @param {Visit} visit @param {string} title @param {() => string[]} asked */
export function shelf(visit, title, asked) {
  const { status } = visit;
  /** @param {Suggestion} suggestion */
  const reason = ({ member, because, together: weight }) => because
    ? [link("pair", { vertex: because, member }, together(status, weight)), asked().length > 1 && [" with ", named(because)]].flat()
    : [status.baskets ? "No tie; popular overall" : "No tie; it only fills the shelf"];

  return list(visit, "suggestions", 12, async (window, signal) => {
    const vertex = asked(), [{ items }, { vertices }] = await Promise.all([get("recommend", { vertex, ...window }, signal), get("status", {}, signal)]);
    // A shelf goes on until it has every other vertex.
    return { items, vertex, total: items.length < window.limit ? window.skip + items.length : vertices - vertex.length };
  }, ({ items, vertex }, pager) => card(title,
    note(items.length === 0 ? "The graph has nothing else." : vertex.length > 0 && status.baskets > 0
      ? "The best come first. Recent and small baskets count most, and chance meetings least." : "The best come first."),
    html("ol", { class: "shelf" }, items.map((item) => html("li", {},
      html("h3", {}, vertexLink(item.member)),
      vertex.length > 0 && html("p", {}, reason(item)),
      html("div", {}, code(item.member) || html("span"), cartButton(status, item.member))))),
    pager));
}
