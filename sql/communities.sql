-- name: communities
SELECT vertex, community FROM {schema}.communities;

-- name: community_sizes_from
-- The leaders are built only for the page, whereas OFFSET would build them for the rows that it skips.
WITH sized AS (SELECT community, size FROM {schema}.community_sizes)
SELECT coalesce(json_agg(page ORDER BY size DESC, community), '[]'), (SELECT count(*) FROM sized)
FROM {schema}.community_sizes AS page
WHERE community = ANY (ARRAY(
    SELECT community FROM sized WHERE $3::bigint = 0 OR size < $3 OR size = $3 AND community > $4
    ORDER BY size DESC, community OFFSET $1 LIMIT $2));

-- name: same_community
-- An unknown vertex gives no row, and one without a community gives 0.
SELECT coalesce(own.community, 0),
    ARRAY(SELECT vertex FROM {schema}.communities WHERE community = own.community ORDER BY vertex COLLATE "C")
FROM {schema}.vertices AS v
LEFT JOIN {schema}.communities AS own ON own.vertex = v.key
WHERE v.key = $1;

-- name: community_events
SELECT id, at, community, event, coalesce(other, 0) FROM {schema}.community_events WHERE id > $1 ORDER BY id;

-- name: community_status
SELECT computed_at, coalesce(resolution, 0), coalesce(modularity, 0), changes, stale FROM {schema}.community_status;

-- name: community_state
SELECT status.stale, pass.scale IS NOT DISTINCT FROM $1, pass.last_id, pass.computed_at, pass.changes, pass.unattended
FROM {schema}.community_state AS pass, {schema}.community_status AS status;

-- name: count_community_changes
UPDATE {schema}.community_state SET changes = changes + $1, unattended = unattended OR $2 WHERE computed_at IS NOT NULL;

-- name: finish_community_pass
UPDATE {schema}.community_state
SET computed_at = clock_timestamp(), scale = $1, resolution = $2, modularity = $3, edges = $4, changes = changes - $5, unattended = false;

-- name: placements_of
SELECT vertex, community, coalesce(rank, '0') FROM {schema}.vertex_communities WHERE vertex = ANY ($1);

-- name: placements_between
SELECT vertex, community, coalesce(rank, '0') FROM {schema}.vertex_communities WHERE vertex BETWEEN $1 AND $2;

-- name: delete_placements
DELETE FROM {schema}.vertex_communities WHERE vertex = ANY ($1);

-- name: empty_communities
SELECT id FROM unnest($1::bigint[]) AS id WHERE NOT EXISTS (SELECT FROM {schema}.vertex_communities WHERE community = id);

-- name: log_community_events
WITH counted AS (UPDATE {schema}.community_state SET last_id = $4)
INSERT INTO {schema}.community_log (at, community, event, other)
SELECT $5, community, event, nullif(other, 0)
FROM unnest($1::bigint[], $2::text[], $3::bigint[]) AS logged (community, event, other);

-- name: analyze_communities
ANALYZE (SKIP_LOCKED) {schema}.vertex_communities;

-- name: clear_communities
DELETE FROM {schema}.vertex_communities;
DELETE FROM {schema}.community_log;
UPDATE {schema}.community_state SET computed_at = NULL, scale = NULL, resolution = NULL, modularity = NULL, changes = 0;
