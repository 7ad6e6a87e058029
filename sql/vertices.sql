-- name: keys_of
SELECT id, key, pinned, removed_in FROM {schema}.vertex_keys WHERE id = ANY ($1);

-- name: keys_between
SELECT id, key, pinned, removed_in FROM {schema}.vertex_keys WHERE id BETWEEN $1 AND $2;

-- name: insert_keys
INSERT INTO {schema}.vertex_keys (id, key, pinned, added_in, removed_in)
SELECT id, key, pinned, $5::bigint, CASE WHEN removed THEN $5 END
FROM unnest($1::bigint[], $2::text[], $3::boolean[], $4::boolean[]) AS added (id, key, pinned, removed);

-- name: update_keys
UPDATE {schema}.vertex_keys AS stored SET
    key = changed.key,
    pinned = changed.pinned,
    added_in = CASE WHEN stored.removed_in IS NULL THEN stored.added_in ELSE $5 END,
    removed_in = CASE WHEN changed.removed THEN $5::bigint END
FROM unnest($1::bigint[], $2::text[], $3::boolean[], $4::boolean[]) AS changed (id, key, pinned, removed)
WHERE stored.id = changed.id;

-- name: count_keyless
SELECT count(*) FROM (
    SELECT vertex FROM {schema}.packed_edges WHERE vertex BETWEEN $1 AND $2
    UNION
    SELECT vertex FROM {schema}.packed_incoming WHERE vertex BETWEEN $1 AND $2
    UNION
    SELECT vertex FROM {schema}.packed_holders WHERE vertex BETWEEN $1 AND $2
    EXCEPT
    SELECT id FROM {schema}.vertex_keys WHERE id BETWEEN $1 AND $2 AND removed_in IS NULL
) AS keyless;
