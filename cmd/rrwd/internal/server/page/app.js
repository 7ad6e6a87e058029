// Shows the view that the URL's fragment names, such as #/cluster?vertex=tent&level=3.
import { failure, needsToken, nothingYet } from "./advice.js";
import { get, unless } from "./api.js";
import { cartView } from "./cart.js";
import { changesView } from "./changes.js";
import { clusterView } from "./cluster.js";
import { communitiesView } from "./communities.js";
import { authorView, crowdView } from "./crowd.js";
import { crowdsView } from "./crowds.js";
import { empty, find, heading, nodes } from "./dom.js";
import { happeningView } from "./happening.js";
import { focusAt, focusPlace, live, onStatus, pollStatus, remember } from "./live.js";
import { pairView } from "./pair.js";
import { relatedView } from "./related.js";
import { searchView, startSearch } from "./search.js";
import { showCart } from "./shelf.js";
import { startFreshness, statusView } from "./status.js";
import { zone } from "./text.js";

/** @import {Visit} from "./live.js" */

const views = new Map(Object.entries({
  "": homeView, related: relatedView, cart: cartView, cluster: clusterView, pair: pairView, changes: changesView, communities: communitiesView,
  happening: happeningView, crowds: crowdsView, crowd: crowdView, author: authorView, search: searchView, status: statusView,
}));

const main = find("main");
let leaving = new AbortController();

/** Goes on to the view that suits the data, as soon as there is some. @param {Visit} visit */
function homeView(visit) {
  return [heading("Welcome"), live(visit, async (signal) => {
    const [status, crowds, alerts] = await Promise.all([get("status", {}, signal), get("crowds/moment", {}, signal), get("alerts/latest", { limit: 1 }, signal)]);
    const view = crowds.at || alerts.total ? "#/happening" : status.vertices && "#/related";
    if (view) location.replace(view);
    return view;
  }, (view) => !view && nothingYet(visit.status))];
}

async function route() {
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  const { pathname, searchParams: query } = new URL(`view:${location.hash.slice(1)}`);
  const name = pathname.slice(1), control = document.activeElement?.id;
  for (const link of document.querySelectorAll("header a")) link.ariaCurrent = link.getAttribute("href") === `#/${name}` ? "page" : null;
  main.ariaBusy = "true";
  try {
    const vertex = [...query.getAll("vertex"), ...query.getAll("member")], loads = /** @type {Promise<void>[]} */ ([]);
    const [status] = await Promise.all([get("status", {}, signal), vertex.length > 0 && get("labels", { vertex }, signal).catch(unless(422))]);
    const view = views.get(name)?.({ query, status, signal, loads }) ?? [heading("Not found"), empty("There is no such view", "Choose one from the bar above.")];
    // The old view stays a moment, so that a quick answer causes no flash.
    await Promise.race([Promise.all(loads), new Promise((resolve) => setTimeout(resolve, 700))]);
    signal.throwIfAborted();
    main.replaceChildren(...nodes(view));
    document.title = [main.querySelector("h1")?.textContent, status.graph].filter(Boolean).join(" · ");
    find("footer").textContent = `Schema ${status.graph}. Times are in ${zone}.`;
    onStatus((polled) => needsToken(polled) && route(), signal);
    main.ariaBusy = "false";
    settle(control);
    const { scroll, focus } = history.state ?? {};
    await Promise.all(loads);
    if (!signal.aborted && scrollY === 0 && focus && !document.activeElement?.matches("input")) {
      focusAt(main, focus);
      scrollTo(0, scroll);
    }
  } catch (error) {
    if (signal.aborted) return;
    main.replaceChildren(heading("rrwd"), failure(error, route));
    main.ariaBusy = "false";
    main.querySelector("input")?.focus();
    onStatus((polled) => (!(polled instanceof Error) || needsToken(polled) !== needsToken(error)) && route(), signal);
  }
}

/** Leaves the keyboard on the control that led here if the view still has it, and otherwise starts at the top. @param {string} [control] */
function settle(control) {
  const again = control && document.getElementById(control);
  (again || main).focus({ preventScroll: true });
  if (!again || !main.contains(again)) scrollTo(0, 0);
}

history.scrollRestoration = "manual";
main.addEventListener("click", () => remember({ scroll: scrollY, focus: focusPlace(main) })); // for the way back
addEventListener("hashchange", route);
startSearch();
startFreshness();
showCart();
void route();
void pollStatus();
