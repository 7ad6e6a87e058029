// The server's JSON API, as far as the page reads it.

/**
 * @typedef {{graph: string, now: string, vertices: number, edges: number, baskets: number, queued: number,
 *   rejected: number, last_update_at: ?string, oldest_queued_at: ?string, newest_event: ?string, update_id: number,
 *   clock_held: boolean, settings: Settings, applied_settings: Settings}} Status
 * @typedef {{min_level: number} & Record<string, string | number | boolean>} Settings
 * @typedef {{update_id: number, at: string, rebuild: boolean, changes: number, walks: number}} Update
 * @typedef {{level: number, support: number}} Tie
 * @typedef {{member: string} & Tie} Member
 * @typedef {{from: string, to: string, walks: number}} StepCount
 * @typedef {{start: string, level: number, steps: {to: string, weight: number, level: number}[]}} Walk
 * @typedef {{at: string, vertex: string, member: string, old?: Tie, new?: Tie, flicker: boolean, together: number}} Change
 * @typedef {{vertex: string, new: boolean, gains: number, expected: number}} Rising
 * @typedef {{after: number, last: number, from?: string, to?: string, cut: boolean, changes: Change[],
 *   rising: Rising[], lasting: number, flickers: number}} Digest
 * @typedef {{at: string, tie?: Tie}} TrendPoint
 * @typedef {{community: number, size: number, leaders: string[]}} Community
 * @typedef {{crowd: number, terms: string[], sizes: number[]}} Track
 * @typedef {{snapshots: string[], crowds: Track[], total: number, first?: string, last?: string}} Timeline
 * @typedef {{author: string}} Author
 * @typedef {{crowd: number, first_seen: string, last_seen: string, peak_size: number, terms: string[],
 *   snapshots: {at: string, terms: string[], members: Author[]}[],
 *   events: {at: string, crowd: number, event: string, other?: number}[]}} Life
 * @typedef {Record<string, string | number | boolean | string[] | null | undefined>} Query
 */

/**
 * @template T
 * @typedef {{items: T[], next?: string}} Page
 */

/**
 * @typedef {{
 *   status: Status,
 *   updates: Page<Update>,
 *   vertices: Page<string>,
 *   search: Page<string> & {total: number},
 *   cluster: Page<Member> & {total: number},
 *   steps: Page<StepCount>,
 *   related: Page<{member: string}>,
 *   explain: {together: number, in_baskets: boolean, support: number, walks: Walk[]},
 *   "changes/digest": Digest,
 *   trend: Page<TrendPoint>,
 *   "communities/sizes": Page<Community> & {total: number},
 *   community: Page<string> & {community: number, total: number},
 *   "crowds/timeline": Timeline,
 *   "crowds/snapshot": {active: number, items: {crowd?: number, terms: string[], members: Author[]}[]},
 *   crowd: Life,
 * }} Answers
 */

/** The labels that answers have brought. @type {Map<string, string>} */
const labels = new Map();

/** Returns what people call a vertex: its label, or else its key. @param {string} vertex */
export function nameOf(vertex) {
  return labels.get(vertex) ?? vertex;
}

/** A Problem is a refusal by the server. */
export class Problem extends Error {
  /** @param {number} status @param {string} detail */
  constructor(status, detail) {
    super(detail);
    this.status = status;
  }
}

/** Spells a query, with its "?", and leaves out what is not set. @param {Query} query */
export function queryString(query) {
  const pairs = Object.entries(query).flatMap(([name, values]) => [values ?? []].flat().map((value) => [name, String(value)]));
  return pairs.length ? `?${new URLSearchParams(pairs)}` : "";
}

/** Keeps a token for as long as the tab is open. @param {string} token */
export function setToken(token) {
  sessionStorage.setItem("token", token);
}

/**
 * @template {keyof Answers} Path
 * @param {Path} path
 * @param {Query} [query]
 * @param {AbortSignal} [signal]
 * @returns {Promise<Answers[Path]>}
 */
export async function get(path, query = {}, signal) {
  const token = sessionStorage.getItem("token");
  const response = await fetch(`v1/${path}${queryString(query)}`, { signal, headers: token ? { Authorization: `Bearer ${token}` } : {} });
  if (!response.ok) {
    const problem = await response.json().catch(() => ({ detail: response.statusText })); // a proxy's page is no JSON
    const [first] = problem.errors ?? [];
    throw new Problem(response.status, first ? `${first.location}: ${first.message}` : problem.detail);
  }
  const answer = await response.json();
  for (const [vertex, label] of Object.entries(answer.labels ?? {})) labels.set(vertex, label);
  return answer;
}
