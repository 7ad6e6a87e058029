-- name: last_update_until
SELECT id, at FROM {schema}.update_log WHERE at <= coalesce($1::timestamptz, 'infinity') ORDER BY id DESC LIMIT 1;

-- name: span_start
-- Going back from update $1: the first update that is no later than $2 or $3, or is a rebuild.
SELECT id, at, rebuild FROM {schema}.update_log
WHERE id <= $1 AND (id <= $2 OR at <= $3 OR rebuild)
ORDER BY id DESC LIMIT 1;

-- name: first_update
SELECT id, at FROM {schema}.update_log ORDER BY id LIMIT 1;

-- name: changes_in_span
SELECT vertex, update_id, data FROM {schema}.packed_changes
WHERE update_id > $1 AND update_id <= $2
ORDER BY vertex, update_id;

-- name: changes_of_vertex
SELECT vertex, update_id, data FROM {schema}.packed_changes
WHERE update_id > $1 AND update_id <= $2 AND vertex = $3
ORDER BY update_id;

-- name: activity_in_span
SELECT data FROM {schema}.packed_activity WHERE update_id > $1 AND update_id <= $2;

-- name: logged_vertex
SELECT id FROM {schema}.vertex_keys WHERE key = $1;

-- name: logged_keys
SELECT id, key, added_in FROM {schema}.vertex_keys WHERE id = ANY ($1);

-- name: update_times
SELECT id, at FROM {schema}.update_log WHERE id = ANY ($1);

-- name: weights_between
SELECT {schema}.weight_between(a, b)
FROM (
    SELECT id AS a, lead(id) OVER (ORDER BY place) AS b, place FROM unnest($1::bigint[]) WITH ORDINALITY AS ends (id, place)
) AS pairs
WHERE place % 2 = 1
ORDER BY place;

-- name: oldest_basket
SELECT min({schema}.int8_at(data, 0, 8)) FROM {schema}.packed_baskets;

-- name: replay_start
SELECT queued, newest_event FROM {schema}.status;
