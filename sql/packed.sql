-- These serve every packed table, which they call {table}. None is a plain join: while the statistics
-- say that the table is tiny, the planner would compare each of its rows with each wanted one.

-- name: rows_of
SELECT vertex, part, data FROM {schema}.{table} WHERE vertex = ANY ($1);

-- name: rows_between
SELECT vertex, part, data FROM {schema}.{table} WHERE vertex BETWEEN $1 AND $2;

-- name: rows_at
-- GROUP BY keeps the subquery whole, as OFFSET 0 would, and Citus can send it to the shards.
SELECT found.*
FROM (SELECT unnest($1::bigint[]) AS vertex, unnest($2::integer[]) AS part) AS wanted,
LATERAL (
    SELECT vertex, part, data FROM {schema}.{table} WHERE vertex = wanted.vertex AND part = wanted.part GROUP BY vertex, part
) AS found;

-- name: put_rows
INSERT INTO {schema}.{table} (vertex, part, data)
SELECT unnest($1::bigint[]), unnest($2::integer[]), substr($3::bytea, unnest($4::integer[]), unnest($5::integer[]))
ON CONFLICT (vertex, part) DO UPDATE SET data = excluded.data;

-- name: delete_rows
DELETE FROM {schema}.{table}
WHERE vertex = ANY ($1) AND ((vertex, part) IN (SELECT unnest($1::bigint[]), unnest($2::integer[]))) IS TRUE;

-- name: delete_all_rows
DELETE FROM {schema}.{table};
