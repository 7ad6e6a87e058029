-- name: log_update
WITH logged AS (INSERT INTO {schema}.update_log (id, at, rebuild, changes, walks) VALUES ($1, $2, $3, $4, $5))
UPDATE {schema}.state SET update_id = $1, changes_since = CASE WHEN $3 THEN $1 ELSE changes_since END;

-- name: insert_log
INSERT INTO {schema}.{table} (vertex, update_id, data)
SELECT unnest($1::bigint[]), $2::bigint, substr($3::bytea, unnest($4::integer[]), unnest($5::integer[]));

-- name: prune_log
-- An update goes once it is old by the schema's clock ($1) and by the server's ($2), so a jump of the
-- events clock drops nothing. Only the front of the log goes, so what is left has no gaps.
WITH pruned AS (
    SELECT least(by_schema.id, by_server.id) AS id
    FROM (SELECT id FROM {schema}.update_log WHERE at < $1 ORDER BY at DESC, id DESC LIMIT 1) AS by_schema,
        (SELECT id FROM {schema}.update_log WHERE logged_at < $2 ORDER BY logged_at DESC, id DESC LIMIT 1) AS by_server
), updates AS (
    DELETE FROM {schema}.update_log WHERE id <= (SELECT id FROM pruned)
), changes AS (
    DELETE FROM {schema}.packed_changes WHERE update_id <= (SELECT id FROM pruned)
), activity AS (
    DELETE FROM {schema}.packed_activity WHERE update_id <= (SELECT id FROM pruned)
)
UPDATE {schema}.state SET changes_since = greatest(changes_since, pruned.id) FROM pruned RETURNING pruned.id;

-- name: prune_keys
-- This is separate from prune_log, because Citus runs it on nodes that have no log.
DELETE FROM {schema}.vertex_keys WHERE removed_in <= $1;

-- name: count_updates
SELECT count(*) FROM {schema}.update_log WHERE (at >= $1 OR logged_at >= $2) AND at < $3 AND logged_at < $4 AND NOT rebuild;

-- name: count_baskets
SELECT count(*) FROM {schema}.packed_baskets WHERE {schema}.int8_at(data, 0, 8) >= $1 AND {schema}.int8_at(data, 0, 8) < $2;

-- name: baskets_before
SELECT vertex FROM {schema}.packed_baskets WHERE {schema}.int8_at(data, 0, 8) < $1;

-- name: end_of_queued_history
-- The time of the newest queued event that is not live ($5). There is a row only if that is before $4, and
-- some event is too old for max_age ($1) or keep_snapshots ($2). $3 says that messages give baskets too.
SELECT max(at) FROM {schema}.delta WHERE op IN ('add_basket', 'add_message') AND at <= queued_at - $5::interval
HAVING max(at) < $4 AND bool_or(at < $1 AND (op = 'add_basket' OR $3) OR at < $2 AND op = 'add_message');

-- name: would_expire
SELECT EXISTS (SELECT FROM {schema}.packed_baskets WHERE {schema}.int8_at(data, 0, 8) < $1)
    OR EXISTS (SELECT FROM {schema}.packed_snapshots WHERE at < $2);
