// The cart, and the shelf that a shop would show for it.
import { get } from "./api.js";
import { card, columns, empty, heading, link, rows, vertexLink } from "./dom.js";
import { list, pageOf } from "./list.js";
import { cart, cartButton, shelf } from "./shelf.js";

/** @import {Visit} from "./live.js" */

/** @param {Visit} visit */
export function cartView(visit) {
  const suggestions = shelf(visit, "What goes with this cart", cart);
  const contents = list(visit, "items", 20, async (window, signal) => {
    const page = pageOf(cart(), window);
    return { ...page, ...(page.total > 0 && await get("labels", { vertex: page.items.length ? page.items : cart()[0] }, signal)) };
  }, ({ items }, pager) => items.length > 0
    ? card("In the cart", rows(items.map((item) => [vertexLink(item), cartButton(visit.status, item)])), pager)
    : empty("The cart is empty", ["Add items from this shelf, from a search, or from ", link("related", {}, "the list of all"), "."]));
  addEventListener("cart", () => Promise.all([contents.reload(), suggestions.restart()]), { signal: visit.signal });
  return [heading("Cart"), columns(contents, suggestions, "left")];
}
