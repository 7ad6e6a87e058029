// The search box, a combobox as WAI-ARIA describes it.
import { get, nameOf } from "./api.js";
import { find, href, html, key } from "./dom.js";

export function startSearch() {
  const input = /** @type {HTMLInputElement} */ (find("#search-text")), list = find("#matches");
  let matches = /** @type {string[]} */ ([]), chosen = 0;
  let typing = new AbortController(), searching = Promise.resolve();

  /** @param {boolean} open */
  function show(open) {
    const options = matches.map((match, i) =>
      html("li", { id: `match-${i}`, role: "option", "aria-selected": String(i === chosen), mousedown: () => go(match) },
        key(nameOf(match)), nameOf(match) !== match && html("span", { class: "note" }, " ", key(match))));
    list.replaceChildren(...(options.length ? options : [html("li", { class: "note" }, "No key or label has these words")]));
    list.hidden = !open;
    input.ariaExpanded = String(open);
    input.setAttribute("aria-activedescendant", open ? (options[chosen]?.id ?? "") : "");
  }

  /** @param {AbortSignal} signal */
  async function search(signal) {
    await new Promise((resolve) => setTimeout(resolve, 120)); // for the next keystroke
    const page = input.value ? await get("search", { words: input.value }, signal).catch(() => undefined) : undefined;
    if (signal.aborted) return;
    matches = page?.items ?? [];
    chosen = 0;
    show(page !== undefined && document.activeElement === input);
  }

  /** @param {string} vertex */
  function go(vertex) {
    input.value = "";
    matches = [];
    input.blur();
    location.hash = href("cluster", { vertex });
  }

  input.addEventListener("input", () => {
    typing.abort();
    typing = new AbortController();
    searching = search(typing.signal);
  });
  input.addEventListener("blur", () => show(false));
  input.addEventListener("keydown", (event) => {
    if (event.key === "Escape") show(false);
    if (matches.length && (event.key === "ArrowDown" || event.key === "ArrowUp")) {
      event.preventDefault();
      chosen = (chosen + (event.key === "ArrowDown" ? 1 : matches.length - 1)) % matches.length;
      show(true);
    }
  });
  find("#search").addEventListener("submit", async (event) => {
    event.preventDefault();
    await searching;
    if (input.value) go(matches[chosen] ?? input.value);
  });
  addEventListener("keydown", (event) => {
    if (event.key === "/" && !document.activeElement?.matches("input:not([type=range])")) {
      event.preventDefault();
      input.focus();
    }
  });
}
