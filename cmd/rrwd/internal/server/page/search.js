// One search for items, crowds and authors. The results follow the typing.
import { get } from "./api.js";
import { crowdMatches } from "./crowd.js";
import { authorLink, card, chips, code, empty, find, heading, href, html, key, rows, vertexLink } from "./dom.js";
import { list } from "./list.js";
import { cartButton } from "./shelf.js";

/** @import {Visit} from "./live.js" */

const input = /** @type {HTMLInputElement} */ (find("#search-text"));
const searching = () => location.hash.startsWith("#/search");

export function startSearch() {
  let timer = 0;
  const go = () => {
    clearTimeout(timer);
    // One search is one step of the browser's history.
    if (input.value.trim() || searching()) location[searching() ? "replace" : "assign"](href("search", { words: input.value.trim() }));
  };
  input.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(go, 250); // for the next keystroke
  });
  find("#search").addEventListener("submit", (event) => {
    event.preventDefault();
    go();
    find("main").focus();
  });
  addEventListener("hashchange", () => {
    if (!searching()) input.value = "";
  });
  addEventListener("keydown", (event) => {
    if (event.key === "/" && !document.activeElement?.matches("input:not([type=range])")) {
      event.preventDefault();
      input.select();
    }
  });
}

/** @param {Visit} visit */
export function searchView(visit) {
  const words = visit.query.get("words");
  if (document.activeElement !== input) input.value = words ?? "";
  if (!words) return [heading("Search"), empty("Type some words", "They find items by key or label, crowds by their terms at any time, and authors by name.")];
  return [heading(["Results for “", key(words), "”"]), html("div", { class: "results" },
    list(visit, "items", 10, (window, signal) => get("search", { words, ...window }, signal), ({ items }, pager) => items.length > 0 &&
      card("Items", rows(items.map((item) => [[vertexLink(item), " ", code(item)], cartButton(visit.status, item)])), pager)),
    crowdMatches(visit, "Crowds", { words }, false),
    list(visit, "authors", 30, (window, signal) => get("authors/search", { text: words.replace(/^@(?=.)/, ""), ...window }, signal), ({ authors }, pager) =>
      authors.length > 0 && card("Authors", chips(authors.map(authorLink)), pager)),
    empty("Nothing has these words", "Each word must begin a word of a key, a label or a crowd's terms, or be part of the name of an author who has been in a crowd."))];
}
