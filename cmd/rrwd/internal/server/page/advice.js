// What to tell a person when there is nothing to show: the cause, and the next step.
import { Problem, token } from "./api.js";
import { commands, empty, html, note } from "./dom.js";

/** @import {Status} from "./api.js" */

/** Spells a command that acts on the server's graph. @param {Status} status @param {string} words */
export function command({ graph }, words) {
  return `rrwd ${words} --schema ${/^\w+$/.test(graph) ? graph : `'${graph.replaceAll("'", "'\\''")}'`}`;
}

/**
 * Spells an import. It offers an example only to a schema without data, which the example would get mixed up with.
 * @param {Status} status @param {string} flags @param {string} example
 */
export function importing(status, flags, example) {
  const load = command(status, `import ${flags}`);
  return status.vertices || status.newest_event || status.queued ? `${load} FILE` : `rrwd example ${example} | ${load} -`;
}

/** @param {Status} status */
export function nothingYet(status) {
  return empty("The graph is empty", "Try a made-up shop or a made-up town, or import a file of your own. This page follows by itself.",
    commands([importing(status, "--as baskets", "orders.csv"), importing(status, "--as messages --set keep_texts=true", "town.csv")]),
    note("If rrwd serve was started with --dsn or --data-dir, add that too."));
}

/** @param {Status} status */
export function noCrowds(status) {
  return empty("No messages yet", "A crowd is authors who are talking about the same thing. Add messages, and their crowds appear here.",
    commands([importing(status, "--as messages --set keep_texts=true", "town.csv")]));
}

/** @param {Status} status */
export function noHistory(status) {
  if (!status.applied_settings.feed) return empty("The change feed is off", "Changes are listed from when you turn it on.", commands([command(status, "settings feed=true")]));
  return empty("No changes yet", "Changes appear as updates apply them; a build is not listed. Queue some, or replay a file by its own times.",
    commands([importing(status, "--as baskets --replay 1h", "tags.csv")]));
}

/** @param {unknown} error */
export function needsToken(error) {
  return error instanceof Problem && error.status === 401;
}

/** @param {unknown} error @returns {[brief: string, advice: string]} */
export function diagnose(error) {
  if (!(error instanceof Problem)) {
    return error instanceof DOMException && error.name === "TimeoutError"
      ? ["No answer in time", "The server or its database is too busy to answer."]
      : ["That did not work", String(error)];
  }
  if (error.status === 0) return ["Server unreachable", error.message];
  const said = `The server says: ${error.message}.`;
  if (error.status === 401) return ["Token needed", "Enter the value of RRWD_READ_TOKEN or RRWD_TOKEN. It is kept until you close this tab."];
  if (error.status === 404) return ["Not here now", `${said} It may have expired or been removed, or be waiting for the next update.`];
  if (error.status === 503) return ["Database unavailable", `${said} Check that PostgreSQL is running.`];
  if (error.status === 504) return ["That took too long", "Try a shorter period or a higher level, or start rrwd serve with a longer --timeout."];
  return ["That did not work", said];
}

/** @param {unknown} error @param {() => void} retry */
export function failure(error, retry) {
  if (!(error instanceof Problem)) reportError(error);
  const [brief, advice] = diagnose(error);
  if (!needsToken(error)) return empty(brief, advice, html("button", { click: () => retry() }, "Try again"));
  const input = html("input", { type: "password", "aria-label": "Token", required: true, pattern: "\\s*[!-~]+\\s*" });
  const submit = (/** @type {Event} */ event) => {
    event.preventDefault();
    token.set(input.value.trim());
    location.reload();
  };
  return empty(token.get() ? "That token was refused" : brief, advice, html("form", { submit }, input, html("button", {}, "Open")));
}
