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
 *   rising: Rising[], lasting: number, flickers: number, risers: number}} Digest
 * @typedef {{at: string, tie?: Tie}} TrendPoint
 * @typedef {{community: number, size: number, leaders: string[]}} Community
 * @typedef {{member: string, score: number, because?: string, together: number}} Suggestion
 * @typedef {{at: string, kind: "new_crowd" | "growing_crowd" | "rising_tag" | "new_tie", terms: string[], size: number,
 *   baseline: number, total: number, crowd?: number}} Alert
 * @typedef {{author: string, message_id?: string, at: string, text?: string}} Message
 * @typedef {{crowd?: number, size: number, growth: number, terms: string[], texts?: number, authors: string[], messages: Message[]}} Crowd
 * @typedef {{crowd?: number, author?: string, terms: string[], peak_size: number, first: string, last: string}} CrowdMatch
 * @typedef {{at?: string, active: number, waiting?: number, earlier?: string, later?: string}} Moment
 * @typedef {{crowd: number, terms: string[], sizes: number[]}} Track
 * @typedef {{snapshots: string[], crowds: Track[], total: number, first?: string, last?: string}} Timeline
 * @typedef {{at: string, crowd: number, event: string, other?: number}} CrowdEvent
 * @typedef {{first_seen: string, last_seen: string, snapshots: {at: string, terms: string[], size: number}[], events: CrowdEvent[]}} Life
 * @typedef {{messages: number, muted: boolean, terms: ?string[], nearest: {author: string, same_crowd: boolean, terms: string[]}[]}} Author
 * @typedef {Record<string, string | number | boolean | string[] | null | undefined>} Query
 */

/**
 * @template T
 * @typedef {{items: T[], total: number, next?: string}} List
 */

/**
 * @typedef {{
 *   status: Status,
 *   labels: {},
 *   updates: List<Update> & {first?: string},
 *   vertices: {items: string[], next?: string},
 *   search: List<string>,
 *   recommend: {items: Suggestion[]},
 *   cluster: List<Member>,
 *   steps: {items: StepCount[]},
 *   explain: {together: number, support: number, walks: Walk[]},
 *   "changes/digest": Digest,
 *   trend: {items: TrendPoint[]},
 *   "communities/status": {computed_at: ?string, changes: number, stale: boolean},
 *   "communities/sizes": List<Community>,
 *   community: List<string> & {community: number},
 *   "alerts/latest": List<Alert>,
 *   "crowds/moment": Moment,
 *   "crowds/cards": List<Crowd>,
 *   "crowds/search": List<CrowdMatch>,
 *   "crowds/timeline": Timeline,
 *   crowd: Life,
 *   "crowd/authors": {authors: string[], total: number},
 *   "authors/search": {authors: string[], total: number},
 *   author: Author,
 * }} Answers
 */

/** The labels that answers have brought. @type {Map<string, string>} */
const labels = new Map();

/** Returns what people call a vertex: its label, or else its key. @param {string} vertex */
export function nameOf(vertex) {
  return labels.get(vertex) ?? vertex;
}

/** A Problem is a refusal by the server, or with the status 0 the lack of any answer from it. */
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

/** Keeps a text for as long as the tab is open, apart from that of any other server behind the same proxy. @param {string} name */
export function stored(name) {
  const place = `${location.pathname} ${name}`;
  return { get: () => sessionStorage.getItem(place), set: (/** @type {string} */ text) => sessionStorage.setItem(place, text) };
}

export const token = stored("token");

/** Makes a handler that turns some refusals into undefined. @param {number[]} statuses */
export function unless(...statuses) {
  return (/** @type {unknown} */ error) => {
    if (error instanceof Problem && statuses.includes(error.status)) return undefined;
    throw error;
  };
}

/**
 * @template {keyof Answers} Path
 * @param {Path} path
 * @param {Query} [query]
 * @param {AbortSignal} [signal]
 * @returns {Promise<Answers[Path]>}
 */
export async function get(path, query = {}, signal) {
  const response = await fetch(`v1/${path}${queryString(query)}`, { signal, headers: token.get() ? { Authorization: `Bearer ${token.get()}` } : {} })
    .catch((error) => Promise.reject(signal?.aborted ? error : new Problem(0, "Check that rrwd serve is running.")));
  if (!response.ok) {
    if (response.headers.get("Content-Type") !== "application/problem+json") {
      throw new Problem(0, `A proxy answered with status ${response.status}. Check that rrwd serve is running behind it.`);
    }
    const problem = await response.json();
    const [first] = problem.errors ?? [];
    throw new Problem(response.status, first ? `${first.location}: ${first.message}` : problem.detail);
  }
  const answer = await response.json();
  for (const vertex of [query.vertex ?? []].flat()) labels.delete(String(vertex));
  for (const [vertex, label] of Object.entries(answer.labels ?? {})) labels.set(vertex, label);
  return answer;
}
