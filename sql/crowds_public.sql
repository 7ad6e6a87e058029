-- These use public names only, like those of public.sql.

-- name: current_crowds
-- Like crowds_at, it gives one row without members if there is no crowd.
SELECT status.as_of, status.active, status.waiting, c.crowd, c.terms, c.authors, c.message_ids, c.texts, coalesce(shown.messages, '[]')
FROM {schema}.crowd_status AS status
LEFT JOIN (
    SELECT number, crowd, terms, texts, array_agg(author) AS authors, array_agg(coalesce(message_id, '')) AS message_ids
    FROM {schema}.current_crowds GROUP BY number, crowd, terms, texts
) AS c ON true
LEFT JOIN (
    SELECT number, jsonb_agg({schema}.message_json(m) ORDER BY rank) AS messages FROM {schema}.crowd_messages AS m WHERE number IS NOT NULL GROUP BY number
) AS shown USING (number)
WHERE status.as_of IS NOT NULL
ORDER BY c.number;

-- name: crowd_mates
SELECT author FROM {schema}.current_crowds WHERE number = (SELECT number FROM {schema}.current_crowds WHERE author = $1);

-- name: crowds_at
WITH snapshot AS (
    SELECT snapshot_at, active FROM {schema}.crowd_snapshots WHERE snapshot_at <= $1 ORDER BY snapshot_at DESC LIMIT 1
), parts AS (
    SELECT crowd, terms, texts, NULL AS author, NULL AS message_id
    FROM {schema}.crowd_history WHERE snapshot_at = (SELECT snapshot_at FROM snapshot)
    UNION ALL
    SELECT crowd, NULL, NULL, author, coalesce(message_id, '')
    FROM {schema}.crowd_members WHERE snapshot_at = (SELECT snapshot_at FROM snapshot)
)
-- Grouping joins the two in n log n, where the planner, which expects a few rows, would loop.
SELECT snapshot_at, active, 0::bigint, c.*, (
    SELECT coalesce(jsonb_agg({schema}.message_json(m) ORDER BY rank), '[]') FROM {schema}.crowd_messages AS m WHERE m.crowd = c.crowd
) FROM snapshot LEFT JOIN (
    SELECT crowd, max(terms), array_agg(author) FILTER (WHERE author IS NOT NULL) AS authors,
        array_agg(message_id) FILTER (WHERE author IS NOT NULL), max(texts) AS texts
    FROM parts GROUP BY crowd
) AS c ON true
ORDER BY cardinality(c.authors) DESC, c.crowd;

-- name: last_crowd_with
SELECT snapshot_at FROM {schema}.crowd_snapshots AS s
WHERE EXISTS (
    SELECT FROM {schema}.crowd_history AS h
    WHERE h.snapshot_at = s.snapshot_at AND ($1::text[] IS NULL OR h.terms && $1) AND ($2 = '' OR h.crowd = (
        SELECT crowd FROM {schema}.crowd_members AS m WHERE m.snapshot_at = s.snapshot_at AND m.author = $2
    ))
    OFFSET 0
)
ORDER BY snapshot_at DESC LIMIT 1;

-- name: crowd_life
-- Left to itself, JSON would spell a time in the session's zone.
SELECT crowd, first_seen, last_seen, size, peak_size, terms, (
    SELECT coalesce(jsonb_agg(jsonb_build_object('at', to_char(snapshot_at AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.US"Z"'),
        'terms', h.terms, 'size', h.size, 'members', (
        SELECT jsonb_agg(jsonb_build_object('author', author, 'message_id', message_id) ORDER BY author COLLATE "C")
        FROM {schema}.crowd_members AS m WHERE $2 AND m.snapshot_at = h.snapshot_at AND m.crowd = $1
    )) ORDER BY snapshot_at), '[]')
    FROM {schema}.crowd_history AS h WHERE h.crowd = $1 AND snapshot_at BETWEEN first_seen AND last_seen
), (
    SELECT coalesce(jsonb_agg(jsonb_build_object('at', to_char(snapshot_at AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.US"Z"'),
        'crowd', e.crowd, 'event', event, 'other', other) ORDER BY snapshot_at, e.crowd), '[]')
    FROM {schema}.crowd_events AS e
    WHERE $1 IN (e.crowd, e.other) AND e.snapshot_at BETWEEN first_seen
        AND coalesce((SELECT min(snapshot_at) FROM {schema}.crowd_snapshots WHERE snapshot_at > last_seen), last_seen)
), (
    SELECT coalesce(jsonb_agg({schema}.message_json(m) ORDER BY rank), '[]') FROM {schema}.crowd_messages AS m WHERE m.crowd = $1
)
FROM {schema}.crowds WHERE crowd = $1;

-- name: crowd_stats
-- A band of sizes or of hours runs from a power of two to just under the next.
WITH lives AS (
    SELECT peak_size, extract(epoch FROM last_seen - first_seen) AS seconds FROM {schema}.crowds
), banded AS (
    SELECT seconds, 1::bigint << length(ltrim(peak_size::bit(32)::text, '0')) - 1 AS size,
        (1::bigint << length(ltrim(floor(seconds / 3600)::integer::bit(32)::text, '0'))) / 2 AS hours
    FROM lives
)
SELECT size IS NOT NULL, coalesce(size, hours), count(*), (avg(seconds) * 1e9)::bigint
FROM banded GROUP BY GROUPING SETS (size, hours) ORDER BY 2;

-- name: crowd_sizes_at
SELECT crowd, size FROM {schema}.crowd_history
WHERE snapshot_at = (SELECT max(snapshot_at) FROM {schema}.crowd_snapshots WHERE snapshot_at <= $1);
