-- name: create_import_rows
CREATE TEMPORARY TABLE import_rows (
    source   text COLLATE "C",
    target   text COLLATE "C",
    weight   double precision,
    position bigint
) ON COMMIT DROP;
SET LOCAL enable_seqscan = on;

-- name: enqueue_totals
WITH totals AS (
    SELECT
        CASE WHEN $3 THEN source ELSE least(source, target) END AS source,
        CASE WHEN $3 THEN target ELSE greatest(source, target) END AS target,
        count(*) AS row_count,
        coalesce(
            sum(weight ORDER BY position) FILTER (WHERE $2 = 'sum'),
            max(weight) FILTER (WHERE $2 = 'max'),
            (max(ARRAY[position, weight]) FILTER (WHERE $2 = 'last'))[2]
        ) AS weight
    FROM pg_temp.import_rows
    GROUP BY 1, 2
), queued AS (
    INSERT INTO {schema}.delta (op, source, target, weight)
    SELECT $1::text::{schema}.change, source, target, weight FROM totals
)
SELECT
    count(*) FILTER (WHERE source <> target AND weight > 0),
    coalesce(sum(row_count - 1) FILTER (WHERE source <> target), 0)::bigint,
    coalesce(sum(row_count) FILTER (WHERE source = target), 0)::bigint,
    count(*) FILTER (WHERE source <> target AND weight = 0)
FROM totals;
