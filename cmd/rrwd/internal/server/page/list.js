// The one kind of list: a page of items, their total, and the way to the rest.
import { html } from "./dom.js";
import { live, remember } from "./live.js";
import { number } from "./text.js";

/** @import {Child} from "./dom.js" */
/** @import {Visit} from "./live.js" */
/** @typedef {{skip: number, limit: number}} Window */

/**
 * Returns a live part that shows one page, where show puts the pager. A read that pages by cursor
 * uses after in place of skip.
 * @template {{total: number, next?: string}} T
 * @param {Visit} visit
 * @param {string} name of the items, which is unique in the view
 * @param {number} limit
 * @param {(window: Window, signal: AbortSignal, after?: string) => Promise<T>} load
 * @param {(page: T, pager: Child) => Child | Child[]} show
 */
export function list(visit, name, limit, load, show) {
  /** The cursor, if any, that follows each earlier page. @type {(string | undefined)[]} */
  let passed = history.state?.[name] ?? [];

  const part = live(visit, async (signal) => {
    const read = () => load({ skip: passed.length * limit, limit }, signal, passed.at(-1));
    let page = await read();
    if (passed.length > 0 && passed.length * limit >= page.total) { // the list has shrunk
      passed = [];
      page = await read();
    }
    return { page, before: passed };
  }, ({ page, before }) => {
    const skip = before.length * limit, end = Math.min(skip + limit, page.total);
    /** @param {string} text @param {typeof passed | false} to */
    const button = (text, to) => html("button", { id: `${text}-${name}`, "aria-label": `${text} ${name}`, "aria-disabled": !to, click: () => to && turn(to) }, text);
    return show(page, page.total > 0 && html("div", { class: "pager" }, page.total <= limit ? `${number(page.total)} in all` : [
      `${number(skip + 1)}–${number(end)} of ${number(page.total)}`,
      button("Previous", skip > 0 && before.slice(0, -1)),
      button("Next", end < page.total && [...before, page.next]),
    ]));
  });

  /** @param {typeof passed} to */
  function turn(to) {
    remember({ [name]: (passed = to) });
    if (part.getBoundingClientRect().top < 0) part.scrollIntoView();
    return part.reload();
  }
  return Object.assign(part, { restart: () => turn([]) });
}

/** Cuts a page out of a list that has come whole. @template T @param {T[]} all @param {Window} window */
export function pageOf(all, { skip, limit }) {
  return { items: all.slice(skip, skip + limit), total: all.length };
}
