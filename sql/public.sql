-- These use public names only, so they keep working on a schema that a later rrwd has migrated.

-- name: enqueue
INSERT INTO {schema}.delta (op, source, target, weight, items, body, at)
VALUES ($1, $2, $3, $4, $5, $6, coalesce($7, CASE WHEN $8 THEN now() END));

-- name: enqueue_json
-- The parameter is bytes, so that the encoding of the caller's connection does not bear on it.
INSERT INTO {schema}.delta (op, source, target, weight, items, body, at)
SELECT op, source, target, weight, items, body, coalesce(at, CASE WHEN live THEN now() END)
FROM json_to_recordset(convert_from($1::bytea, 'UTF8')::json)
    AS change (op text, source text, target text, weight double precision, items text[], body text, at timestamptz, live boolean);

-- name: same_cluster
-- An unknown vertex gives no row, and an empty cluster gives one with the empty key.
SELECT coalesce(c.member, ''), coalesce(c.level, 0), coalesce(c.support, 0)
FROM {schema}.vertices AS v
LEFT JOIN LATERAL {schema}.same_cluster(v.key, $2::integer) AS c ON true
WHERE v.key = $1;

-- name: vertices
SELECT key FROM {schema}.vertices;

-- name: first_vertices
-- These operators compare bytes, as the index on keys does.
SELECT key FROM (
    SELECT key FROM {schema}.vertices WHERE key ~>=~ $1 ORDER BY key USING ~<~ LIMIT $2
) AS following
WHERE starts_with(key, $1);

-- name: edges
SELECT source, target, weight FROM {schema}.edges;

-- name: walks
SELECT start, number, path FROM {schema}.walks;

-- name: clusters
SELECT vertex, member, level, support FROM {schema}.clusters;

-- name: status
-- $1 is the defaults, for settings that are newer than the schema.
SELECT vertices, edges, queued, rejected, last_update_at, oldest_queued_at, $1::text::jsonb || settings,
    baskets, fed_by, update_id, changes_since, newest_event, following, unusable_rows,
    $1::text::jsonb || applied_settings, clock_held, late_baskets, late_messages, followed
FROM {schema}.status;
