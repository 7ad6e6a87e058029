-- name: keys_of
SELECT id, key FROM {schema}.vertex_keys WHERE id = ANY ($1);

-- name: keys_between
SELECT id, key FROM {schema}.vertex_keys WHERE id BETWEEN $1 AND $2;

-- name: insert_keys
INSERT INTO {schema}.vertex_keys (id, key) SELECT unnest($1::bigint[]), unnest($2::text[]);

-- name: delete_keys
DELETE FROM {schema}.vertex_keys WHERE id = ANY ($1);

-- name: count_keyless
SELECT count(*) FROM (
    SELECT vertex FROM {schema}.packed_edges WHERE vertex BETWEEN $1 AND $2
    UNION
    SELECT vertex FROM {schema}.packed_incoming WHERE vertex BETWEEN $1 AND $2
    EXCEPT
    SELECT id FROM {schema}.vertex_keys WHERE id BETWEEN $1 AND $2
) AS keyless;
