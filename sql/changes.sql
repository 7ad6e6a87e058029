-- These use public names only.

-- name: newest_update
SELECT update_id, applied_settings -> 'feed' IS DISTINCT FROM 'false' FROM {schema}.status;

-- name: changes_after
SELECT update_id, at, vertex, member, old_level, old_support, new_level, new_support FROM {schema}.changes_after($1, $2);

-- name: copy_clusters
-- One statement has one snapshot. The cursor comes in the row with the empty key.
SELECT update_id, '', '', 0, 0 FROM {schema}.status
UNION ALL
SELECT 0, vertex, member, level, support FROM {schema}.clusters;

-- name: trend
-- The pair's changes, between a row for the start of the feed and one for the present.
-- Erasing other keys moves status.changes_since, but takes no row from this pair.
WITH status AS (
    SELECT update_id, least(changes_since, (
        SELECT coalesce(max(update_id) FILTER (WHERE rebuild), min(update_id) - 1) FROM {schema}.updates
    )) AS changes_since FROM {schema}.status
)
SELECT update_id, at, $1::text, $2::text, old_level, old_support, new_level, new_support FROM (
    SELECT 0 AS part, update_id, at, NULL::integer AS old_level, NULL::integer AS old_support,
        NULL::integer AS new_level, NULL::integer AS new_support
    FROM {schema}.updates
    WHERE update_id = (SELECT min(update_id) FROM {schema}.updates WHERE update_id >= (SELECT changes_since FROM status))
    UNION ALL
    SELECT 1, update_id, at, old_level, old_support, new_level, new_support
    FROM {schema}.cluster_changes
    WHERE vertex = $1 AND member = $2 AND update_id > (SELECT changes_since FROM status)
    UNION ALL
    SELECT 2, updates.update_id, at, tie.level, tie.support, tie.level, tie.support
    FROM {schema}.updates
    LEFT JOIN {schema}.same_cluster($1::text) AS tie ON tie.member = $2
    WHERE updates.update_id = (SELECT update_id FROM status)
) AS points
ORDER BY part, update_id;
