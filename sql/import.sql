-- name: count_queued_import
-- $1 marks the import's rows in the queue. $2 says that an edge's last row decides its weight.
WITH edges AS (
    SELECT bool_or(source = target) AS is_loop, count(*) AS row_count,
        CASE WHEN $2 THEN (max(ARRAY[id, weight]))[2] ELSE max(weight) END AS weight
    FROM {schema}.delta WHERE body = $1
    GROUP BY CASE WHEN $3 THEN source ELSE least(source, target) END COLLATE "C",
        CASE WHEN $3 THEN target ELSE greatest(source, target) END COLLATE "C"
)
SELECT
    count(*) FILTER (WHERE NOT is_loop AND weight > 0),
    coalesce(sum(row_count - 1) FILTER (WHERE NOT is_loop), 0)::bigint,
    coalesce(sum(row_count) FILTER (WHERE is_loop), 0)::bigint,
    count(*) FILTER (WHERE NOT is_loop AND weight = 0)
FROM edges;
