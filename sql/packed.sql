-- These serve every packed table, which they call {table}.

-- name: rows_of
SELECT vertex, part, data FROM {schema}.{table} WHERE vertex = ANY ($1);

-- name: rows_between
SELECT vertex, part, data FROM {schema}.{table} WHERE vertex BETWEEN $1 AND $2;

-- name: rows_at
SELECT vertex, part, data
FROM (SELECT unnest($1::bigint[]) AS vertex, unnest($2::integer[]) AS part) AS wanted
JOIN {schema}.{table} USING (vertex, part);

-- name: insert_rows
INSERT INTO {schema}.{table} (vertex, part, data)
SELECT unnest($1::bigint[]), unnest($2::integer[]), unnest($3::bytea[]);

-- name: update_rows
UPDATE {schema}.{table} AS stored SET data = changed.data
FROM (SELECT unnest($1::bigint[]) AS vertex, unnest($2::integer[]) AS part, unnest($3::bytea[]) AS data) AS changed
WHERE stored.vertex = changed.vertex AND stored.part = changed.part;

-- name: delete_rows
DELETE FROM {schema}.{table} AS stored
USING (SELECT unnest($1::bigint[]) AS vertex, unnest($2::integer[]) AS part) AS gone
WHERE stored.vertex = gone.vertex AND stored.part = gone.part;

-- name: delete_all_rows
DELETE FROM {schema}.{table};
