-- These use public names only, so they keep working on a schema that a later rrwd has migrated.

-- name: add_vertex
SELECT {schema}.add_vertex($1::text);

-- name: remove_vertex
SELECT {schema}.remove_vertex($1::text);

-- name: set_edge
SELECT {schema}.update_edge($1::text, $2::text, $3::double precision);

-- name: increment_edge
SELECT {schema}.increment_edge($1::text, $2::text, $3::double precision);

-- name: remove_edge
SELECT {schema}.remove_edge($1::text, $2::text);

-- name: add_basket
SELECT {schema}.add_basket($1::text, $2::text[], coalesce($3::timestamptz, now()), $4::double precision);

-- name: remove_basket
SELECT {schema}.remove_basket($1::text);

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
SELECT vertices, edges, queued, rejected, last_update_at, oldest_queued_at, settings,
    baskets, fed_by, update_id, changes_since, newest_event, following, unusable_rows,
    applied_settings, clock_held, late_baskets, late_messages
FROM {schema}.status;
