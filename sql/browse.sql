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

-- name: recent_updates
SELECT update_id, at, rebuild, changes, walks FROM {schema}.updates ORDER BY update_id DESC LIMIT $1;
