-- name: crowds_after
SELECT crowd, first_seen, last_seen, size, peak_size, terms FROM {schema}.crowds WHERE crowd > $1 ORDER BY crowd LIMIT $2;

-- name: crowd_events_after
SELECT snapshot_at, crowd, event, coalesce(other, 0) FROM {schema}.crowd_events
WHERE snapshot_at >= $1 AND (snapshot_at, crowd) > ($1, $2) ORDER BY snapshot_at, crowd LIMIT $3;

-- name: crowd_timeline
WITH bounds AS (
    SELECT min(snapshot_at) AS first, max(snapshot_at) AS last,
        (SELECT max(snapshot_at) FROM {schema}.crowd_snapshots WHERE snapshot_at <= coalesce($1::timestamptz, 'infinity')) AS until
    FROM {schema}.crowd_snapshots
), times AS (
    SELECT snapshot_at FROM {schema}.crowd_snapshots
    WHERE snapshot_at > (SELECT until FROM bounds) - $2::interval AND snapshot_at <= (SELECT until FROM bounds)
), tracks AS (
    SELECT crowd, sum(size) AS area, array_agg(snapshot_at) AS seen, array_agg(size) AS sizes,
        (array_agg(array_to_json(terms) ORDER BY size DESC, snapshot_at DESC))[1] AS terms
    FROM {schema}.crowd_history WHERE snapshot_at = ANY (ARRAY(SELECT snapshot_at FROM times))
    GROUP BY crowd
)
SELECT ARRAY(SELECT snapshot_at FROM times ORDER BY 1), (
    SELECT coalesce(json_agg(json_build_object('crowd', crowd, 'terms', terms, 'sizes', ARRAY(
        SELECT coalesce(sizes[array_position(seen, snapshot_at)], 0) FROM times ORDER BY snapshot_at
    )) ORDER BY area DESC, crowd), '[]')
    FROM (SELECT * FROM tracks ORDER BY area DESC, crowd LIMIT $3) AS largest
), (SELECT count(*) FROM tracks), first, last
FROM bounds;
