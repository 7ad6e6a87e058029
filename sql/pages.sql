-- A page is the first $4 rows after ($1, $2), among the vertices up to $3. The operators compare
-- bytes, as the index on keys does, so only the page's own vertices are unpacked.

-- name: vertex_page
SELECT key FROM {schema}.vertices
WHERE key ~>=~ $1 AND key ~<=~ $3 AND (key <> $1 OR key ~>~ $2)
ORDER BY key USING ~<~ LIMIT $4;

-- name: edge_page
SELECT v.key, e.target, e.weight
FROM {schema}.vertices AS v, {schema}.edges_after(v.key, CASE WHEN v.key = $1 THEN $2 END, $4) AS e
WHERE v.key ~>=~ $1 AND v.key ~<=~ $3
ORDER BY v.key USING ~<~, e.target USING ~<~ LIMIT $4;

-- name: walk_page
SELECT v.key, w.number, w.path
FROM {schema}.vertices AS v, LATERAL (
    SELECT number, path FROM {schema}.walks WHERE start = v.key AND (v.key <> $1 OR to_char(number, 'FM0000') ~>~ $2)
    ORDER BY number LIMIT $4
) AS w
WHERE v.key ~>=~ $1 AND v.key ~<=~ $3
ORDER BY v.key USING ~<~, w.number LIMIT $4;

-- name: walk_page_of_shards
-- Citus cannot run walk_page. This is up to a third slower, so only a distributed schema uses it.
SELECT v.key, w.number, w.path
FROM {schema}.vertices AS v, {schema}.walks_after(v.key, CASE WHEN v.key = $1 THEN $2 END, $4) AS w
WHERE v.key ~>=~ $1 AND v.key ~<=~ $3
ORDER BY v.key USING ~<~, w.number LIMIT $4;

-- name: cluster_page
SELECT v.key, c.member, c.level, c.support
FROM {schema}.vertices AS v, {schema}.members_after(v.key, CASE WHEN v.key = $1 THEN $2 END, $4) AS c
WHERE v.key ~>=~ $1 AND v.key ~<=~ $3
ORDER BY v.key USING ~<~, c.member USING ~<~ LIMIT $4;

-- name: community_page
SELECT vertex, community FROM {schema}.communities
WHERE vertex ~>=~ $1 AND vertex ~<=~ $3 AND (vertex <> $1 OR vertex ~>~ $2)
ORDER BY vertex USING ~<~ LIMIT $4;
