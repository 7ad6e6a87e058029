// Shows the view that the URL's fragment names, such as #/cluster?vertex=tent&level=3.
import { get, Problem, setToken } from "./api.js";
import { changesView } from "./changes.js";
import { clusterView } from "./cluster.js";
import { communitiesView } from "./communities.js";
import { crowdsView } from "./crowds.js";
import { empty, find, html, nodes } from "./dom.js";
import { failure, onStatus, pollStatus, replace } from "./live.js";
import { startSearch } from "./search.js";
import { startFreshness, statusView } from "./status.js";
import { trendView } from "./trend.js";

const views = new Map(Object.entries({
  cluster: clusterView, changes: changesView, trend: trendView, communities: communitiesView, crowds: crowdsView, status: statusView,
}));

let leaving = new AbortController();

async function route() {
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  const { pathname, searchParams: query } = new URL(`view:${location.hash.slice(1)}`);
  const name = pathname.slice(1) || "cluster", main = find("main");
  for (const link of document.querySelectorAll("header nav a")) link.ariaCurrent = link.getAttribute("href") === `#/${name}` ? "page" : null;
  try {
    const status = await get("status", {}, signal), loads = /** @type {Promise<void>[]} */ ([]);
    const view = views.get(name)?.({ query, status, signal, loads }) ?? empty("There is no such view", "Choose one from the bar above.");
    // The old view stays a moment, so that a quick answer causes no flash.
    await Promise.race([Promise.all(loads), new Promise((resolve) => setTimeout(resolve, 700))]);
    signal.throwIfAborted();
    replace(main, nodes(view));
    document.title = [main.querySelector("h1")?.textContent, status.graph].filter(Boolean).join(" · ");
  } catch (error) {
    if (signal.aborted) return;
    main.replaceChildren(error instanceof Problem && error.status === 401 ? tokenForm() : failure(error));
    onStatus((status) => status && route(), signal);
  }
  if (!main.contains(document.activeElement) && !document.activeElement?.matches("input")) {
    (find("main form input") ?? main).focus({ preventScroll: true });
    scrollTo(0, 0);
  }
}

function tokenForm() {
  const input = html("input", { type: "password", "aria-label": "Token", required: true, pattern: "\\s*[!-~]+\\s*" });
  const advice = sessionStorage.getItem("token") ? "That token was refused. Try again." : "Enter the value of RRWD_READ_TOKEN or RRWD_TOKEN. It is kept until you close this tab.";
  const submit = (/** @type {Event} */ event) => {
    event.preventDefault();
    setToken(input.value.trim());
    location.reload();
  };
  const box = empty("This server needs a token", advice);
  box.append(html("form", { submit }, input, html("button", {}, "Open")));
  return box;
}

addEventListener("hashchange", route);
startSearch();
startFreshness();
void route();
void pollStatus();
