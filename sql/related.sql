-- The first three use public names only.

-- name: related
-- An unknown vertex gives a row without a score.
SELECT $1::text, NULL::double precision WHERE NOT EXISTS (SELECT FROM {schema}.vertices WHERE key = $1)
UNION ALL
SELECT member, score FROM {schema}.related($1::text, $2::integer);

-- name: related_to_all
SELECT member, score FROM {schema}.related_to_all($1::text[], $2::integer);

-- name: recommend
SELECT member, score, coalesce(because, ''), together
FROM {schema}.recommend($1::text[], $2::integer, $3::double precision[], $4::text[], $5::text[]);

-- name: shared_walks
-- One statement, so that the count, the paths and the weights are of one snapshot.
WITH ends AS (
    SELECT
        (SELECT id FROM {schema}.vertex_keys JOIN {schema}.vertices USING (key) WHERE key = $1) AS a,
        (SELECT id FROM {schema}.vertex_keys JOIN {schema}.vertices USING (key) WHERE key = $2) AS b
), shared AS MATERIALIZED (
    SELECT walk.* FROM ends, {schema}.shared_walks(ends.a, ends.b) AS walk
), shown AS (
    SELECT (SELECT key FROM {schema}.vertex_keys WHERE id = path[1]) COLLATE "C" AS start, number, level, path
    FROM shared
    ORDER BY level DESC, start, number
    LIMIT $3
)
SELECT
    ends.a IS NOT NULL,
    ends.b IS NOT NULL,
    coalesce({schema}.weight_between(ends.a, ends.b), 0),
    (SELECT baskets > 0 FROM {schema}.state),
    (SELECT count(*) FROM shared),
    shown.number,
    shown.level,
    ARRAY(
        SELECT (SELECT key FROM {schema}.vertex_keys WHERE id = path[i])
        FROM generate_subscripts(path, 1) AS i ORDER BY i
    ),
    ARRAY(
        SELECT {schema}.walked_weight(path[i - 1], path[i])
        FROM generate_series(2, cardinality(path)) AS i ORDER BY i
    )
FROM ends
LEFT JOIN shown ON true
ORDER BY shown.level DESC, shown.start, shown.number;
