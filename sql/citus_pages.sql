-- Versions of the queries in pages.sql that Citus cannot run. They are up to a third slower on one server,
-- so only a distributed schema uses them.

-- name: edge_page_of_shards
SELECT v.key, e.target, e.weight
FROM {schema}.vertices AS v, {schema}.edges_after(v.key, CASE WHEN v.key = $1 THEN $2 END, $4) AS e
WHERE v.key ~>=~ $1 AND v.key ~<=~ $3
ORDER BY v.key USING ~<~, e.target USING ~<~ LIMIT $4;

-- name: walk_page_of_shards
SELECT v.key, w.number, w.path
FROM {schema}.vertices AS v, {schema}.walks_after(v.key, CASE WHEN v.key = $1 THEN $2 END, $4) AS w
WHERE v.key ~>=~ $1 AND v.key ~<=~ $3
ORDER BY v.key USING ~<~, w.number LIMIT $4;

-- name: cluster_page_of_shards
SELECT v.key, c.member, c.level, c.support
FROM {schema}.vertices AS v, {schema}.members_after(v.key, CASE WHEN v.key = $1 THEN $2 END, $4) AS c
WHERE v.key ~>=~ $1 AND v.key ~<=~ $3
ORDER BY v.key USING ~<~, c.member USING ~<~ LIMIT $4;
