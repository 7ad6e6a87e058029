-- name: next_attempt
SELECT nextval($1::text::regclass);

-- name: return_attempt
SELECT setval($1::text::regclass, $2, false);

-- name: heaviest_backlog
-- Estimates the bytes that waiting changes take in an update. It lists each key that accounts for a tenth
-- of them or more. If there is none it lists such transactions, and failing that the kinds of change.
WITH waiting AS (
    SELECT op::text, source, queued_at,
        100 + coalesce(20::bigint * octet_length(body) * (op = 'add_message')::integer, 0)
            + 24 * least(coalesce(cardinality(items), 0), (SELECT (settings -> 'max_basket')::bigint FROM {schema}.state)) ^ 2 AS bytes
    FROM {schema}.delta
    UNION ALL
    SELECT op, author, NULL, 100 + 20::bigint * octet_length(body) FROM {schema}.crowd_inbox
), groups AS (
    SELECT op, source, queued_at, count(*) AS row_count, sum(bytes) AS bytes, GROUPING(source, queued_at) AS breadth
    FROM waiting GROUP BY op, GROUPING SETS (source, queued_at, ())
), heavy AS (
    SELECT * FROM groups WHERE bytes >= greatest($1::bigint, (SELECT sum(bytes) / 10 FROM waiting))
)
SELECT op, source, queued_at, row_count, bytes::bigint FROM heavy
WHERE breadth = (SELECT min(breadth) FROM heavy AS same WHERE same.op = heavy.op)
ORDER BY bytes DESC;
