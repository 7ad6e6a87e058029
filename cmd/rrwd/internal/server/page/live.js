// Parts of the page that load themselves, and keep up with the graph.
import { failure } from "./advice.js";
import { get } from "./api.js";
import { html, nodes } from "./dom.js";
import { moment } from "./text.js";

/** @import {Status} from "./api.js" */
/** @import {Child} from "./dom.js" */
/**
 * A Visit is one showing of a view. Its signal aborts when the user leaves, and loads are its parts' first.
 * @typedef {{query: URLSearchParams, status: Status, signal: AbortSignal, loads: Promise<void>[]}} Visit
 * @typedef {{identity: string, nth: number}} Place
 */

const pollMilliseconds = 2000;
/** Labels and communities can change without an update, so a part also loads again once it is this old. */
const freshMilliseconds = 10_000;
const polls = new EventTarget();

/** Tells a listener each new status, or the error that came instead. @param {(status: Status | Error) => void} listener @param {AbortSignal} [signal] */
export function onStatus(listener, signal) {
  polls.addEventListener("status", (event) => listener(/** @type {CustomEvent} */ (event).detail), { signal });
}

export async function pollStatus() {
  if (!document.hidden) {
    const detail = await get("status", {}, AbortSignal.timeout(5 * pollMilliseconds)).catch((error) => error);
    polls.dispatchEvent(new CustomEvent("status", { detail }));
  }
  setTimeout(pollStatus, pollMilliseconds);
}

/** Stores values with this step of the browser's history. @param {Record<string, unknown>} values */
export function remember(values) {
  history.replaceState({ ...history.state, ...values }, "");
}

const identityOf = (/** @type {Element} */ e) => e.id || e.getAttribute("href") || e.textContent;

/** @param {Element} element @param {string} identity */
const controls = (element, identity) => [...element.querySelectorAll("a, input, button")].filter((e) => identityOf(e) === identity);

/** Describes the focus so that it can be found again among new elements. @param {Element} element @returns {Place | undefined} */
export function focusPlace(element) {
  const focused = document.activeElement;
  if (!focused || focused === element || !element.contains(focused)) return undefined;
  return { identity: identityOf(focused), nth: controls(element, identityOf(focused)).indexOf(focused) };
}

/** @param {Element} element @param {Place} place */
export function focusAt(element, { identity, nth }) {
  const alike = controls(element, identity), again = alike[nth] ?? alike[0] ?? element;
  if (again instanceof HTMLElement || again instanceof SVGElement) again.focus({ preventScroll: true });
}

/** Replaces what an element holds, and keeps the keyboard's place. @param {Element} element @param {Child | Child[]} content */
function replace(element, content) {
  const place = focusPlace(element);
  element.replaceChildren(...nodes(content));
  if (place) focusAt(element, place);
}

/**
 * Returns an element that shows some data, and loads it again after updates. Its reload is for when the
 * question has changed, and hides the old answer meanwhile.
 * @template T
 * @param {Visit} visit
 * @param {(signal: AbortSignal) => Promise<T>} load
 * @param {(data: T) => Child | Child[]} show
 */
export function live(visit, load, show) {
  const element = html("div", { class: "live", tabindex: -1 });
  const notice = html("p", { class: "stale" });
  let loading = new AbortController();
  let shown = "", seen = visit.status.last_update_at, loadedAt = 0, restUntil = 0, failures = 0;

  async function refresh() {
    loading.abort();
    loading = new AbortController();
    const signal = AbortSignal.any([visit.signal, loading.signal]), started = Date.now();
    restUntil = Infinity;
    try {
      const data = await load(signal), text = JSON.stringify([data]);
      signal.throwIfAborted();
      if (text !== shown) replace(element, show(data));
      shown = text;
      failures = 0;
    } catch (error) {
      if (signal.aborted) return;
      replace(element, failure(error, reload));
      shown = seen = "";
      failures++;
    }
    notice.remove();
    element.ariaBusy = "false";
    // An open page must not keep the database busy, however slow its question is. A first failure is soon tried again.
    loadedAt = Date.now();
    restUntil = loadedAt + (failures ? Math.min(failures - 1, 10) : 10) * (loadedAt - started);
  }

  function reload() {
    element.ariaBusy = "true";
    return refresh();
  }

  onStatus((status) => {
    if (status instanceof Error || element.querySelector("input:focus")) return;
    const now = Date.now(), old = now > loadedAt + freshMilliseconds, updated = status.last_update_at !== seen;
    if (now > restUntil && (updated || old)) {
      seen = status.last_update_at;
      void refresh();
    } else if (updated && old && shown && restUntil < Infinity && !notice.isConnected) {
      notice.replaceChildren(`This is slow to load, so it is shown as of ${moment(loadedAt)}. `, html("button", { click: reload }, "Refresh"));
      element.prepend(notice);
    }
  }, visit.signal);
  visit.loads.push(reload());
  return Object.assign(element, { reload });
}
