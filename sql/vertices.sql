-- name: keys_of
SELECT id, key, pinned, removed_in FROM {schema}.vertex_keys WHERE id = ANY ($1);

-- name: keys_between
SELECT id, key, pinned, removed_in FROM {schema}.vertex_keys WHERE id BETWEEN $1 AND $2;

-- name: put_keys
-- Not UPDATE ... FROM, for the reason that packed.sql gives.
INSERT INTO {schema}.vertex_keys AS stored (id, key, pinned, added_in, removed_in)
SELECT id, key, pinned, $5::bigint, CASE WHEN removed THEN $5::bigint END
FROM unnest($1::bigint[], $2::text[], $3::boolean[], $4::boolean[]) AS changed (id, key, pinned, removed)
ON CONFLICT (id) DO UPDATE SET
    key = excluded.key,
    pinned = excluded.pinned,
    added_in = CASE WHEN stored.removed_in IS NULL THEN stored.added_in ELSE excluded.added_in END,
    removed_in = excluded.removed_in;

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
