-- name: search_vertices
SELECT key FROM {schema}.vertices, strpos(lower(key), lower($1)) AS found
WHERE found > 0
ORDER BY key <> $1, found > 1, length(key), key COLLATE "C" LIMIT $2;

-- name: steps_among
-- Edges would cost as much as the biggest vertex has neighbours; walks cost the same for any.
WITH own AS MATERIALIZED (SELECT path FROM {schema}.walks WHERE start = ANY ($1))
SELECT w.path[i], w.path[i + 1], count(*)
FROM own AS w, generate_series(1, cardinality(w.path) - 1) AS i
WHERE w.path[i] = ANY ($1) AND w.path[i + 1] = ANY ($1)
GROUP BY 1, 2 ORDER BY 3 DESC, 1, 2;

-- name: update_log
-- Ids are consecutive, so neither skipping nor counting reads the log.
WITH ids AS (SELECT min(update_id) AS first, max(update_id) AS last FROM {schema}.updates)
SELECT update_id, at, rebuild, changes, walks, (SELECT last - first + 1 FROM ids) FROM {schema}.updates
WHERE update_id <= (SELECT last - $1 FROM ids) ORDER BY update_id DESC LIMIT $2;

-- name: latest_alerts
SELECT alert_id, at, raised_at, kind, terms, size, baseline, total, coalesce(crowd, 0), message_ids, count(*) OVER ()
FROM {schema}.alerts WHERE at <= coalesce($3::timestamptz, 'infinity') ORDER BY at DESC, alert_id DESC OFFSET $1 LIMIT $2;
