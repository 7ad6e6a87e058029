// Parts of the page that load themselves, and keep up with the graph.
import { get, Problem } from "./api.js";
import { empty, html, nodes } from "./dom.js";

/** @import {Status} from "./api.js" */
/** @import {Child} from "./dom.js" */
/**
 * A Visit is one showing of a view. Its signal aborts when the user leaves, and loads are its parts' first.
 * @typedef {{query: URLSearchParams, status: Status, signal: AbortSignal, loads: Promise<void>[]}} Visit
 */

const pollMilliseconds = 2000;
const polls = new EventTarget();

/** Tells a listener each new status, or undefined when there is none to be had. @param {(status?: Status) => void} listener @param {AbortSignal} [signal] */
export function onStatus(listener, signal) {
  polls.addEventListener("status", (event) => listener(/** @type {CustomEvent} */ (event).detail ?? undefined), { signal });
}

export async function pollStatus() {
  if (!document.hidden) {
    const detail = await get("status", {}, AbortSignal.timeout(5 * pollMilliseconds)).catch(() => undefined);
    polls.dispatchEvent(new CustomEvent("status", { detail }));
  }
  setTimeout(pollStatus, pollMilliseconds);
}

/** @param {unknown} error */
export function failure(error) {
  if (!(error instanceof Problem)) return empty("The server does not answer", "Check that rrwd serve is running. This page keeps trying.");
  if (error.status === 404) return empty("Not found", `The server says: ${error.message}. Search above, or wait for the next update if it was just added.`);
  if (error.status === 504) return empty("That took too long", "Try a shorter period or a higher level, or start rrwd serve with a longer --timeout.");
  return empty("That did not work", `The server says: ${error.message}.`);
}

/**
 * Replaces what an element holds, and puts the keyboard's focus back on what stands for the same thing.
 * @param {Element} element @param {Node[]} content
 */
export function replace(element, content) {
  const identity = (/** @type {Element} */ e) => e.id || e.getAttribute("href");
  const focused = document.activeElement && element.contains(document.activeElement) && identity(document.activeElement);
  const scrollTop = element.querySelector(".scroll")?.scrollTop;
  element.replaceChildren(...content);
  if (focused) element.querySelector(".scroll")?.scrollTo({ top: scrollTop });
  const again = focused && [...element.querySelectorAll("a, input")].find((e) => identity(e) === focused);
  if (again instanceof HTMLElement || again instanceof SVGElement) again.focus({ preventScroll: true });
}

/**
 * Returns an element that shows some data, and loads it again after updates.
 * @template T
 * @param {Visit} visit
 * @param {(signal: AbortSignal) => Promise<T>} load
 * @param {(data: T) => Child | Child[]} show
 */
export function live(visit, load, show) {
  const element = html("div", { class: "live" });
  const version = (/** @type {Status} */ status) => `${status.update_id} ${status.newest_event}`;
  let loading = new AbortController();
  let shown = "", seen = version(visit.status), restUntil = 0, loadedAt = 0;

  async function reload() {
    loading.abort();
    loading = new AbortController();
    const signal = AbortSignal.any([visit.signal, loading.signal]), started = performance.now();
    element.ariaBusy = "true";
    try {
      const data = await load(signal), text = JSON.stringify(data);
      if (text !== shown) replace(element, nodes(show(data)));
      shown = text;
    } catch (error) {
      if (signal.aborted) return;
      replace(element, [failure(error)]);
      shown = seen = "";
    }
    element.ariaBusy = "false";
    // An open page must not keep the database busy, however slow its question is.
    loadedAt = performance.now();
    restUntil = loadedAt + 10 * (loadedAt - started);
  }

  onStatus((status) => {
    const minute = 60_000, now = performance.now(); // snapshots and communities can change with no new update id
    if (status && element.ariaBusy === "false" && now > restUntil && (version(status) !== seen || now > loadedAt + minute)) {
      seen = version(status);
      void reload();
    }
  }, visit.signal);
  visit.loads.push(reload());
  return Object.assign(element, { reload });
}
