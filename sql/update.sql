-- name: tune
-- The store puts standard_settings before this. Every query of an update is an index lookup, whatever
-- stale statistics say.
SET LOCAL enable_seqscan = off;
SET LOCAL enable_bitmapscan = off;
SET LOCAL enable_hashjoin = off;
SET LOCAL enable_mergejoin = off;
SET LOCAL jit = off;
SET LOCAL max_parallel_workers_per_gather = 0;
SET LOCAL plan_cache_mode = force_generic_plan;
-- These are repeated for the workers of Citus, which get only the lines that begin with SET LOCAL.
SET LOCAL idle_in_transaction_session_timeout = 0;
SET LOCAL statement_timeout = 0;
SET LOCAL lock_timeout = 0;
-- These free the lock in two minutes, not hours, if the client's machine is lost.
SET LOCAL tcp_keepalives_idle = 60;
SET LOCAL tcp_keepalives_interval = 10;
SET LOCAL tcp_keepalives_count = 6;
-- This stops a query whose client was killed. Servers on some systems refuse the setting.
SELECT set_config('client_connection_check_interval', '1s', true) WHERE version() LIKE '%linux%';

-- name: lock
-- The one lock that updates, changes of settings and migrations share. It ends with the
-- transaction, so it works behind a pooler and never outlives its holder.
SELECT version FROM {schema}.rrwd_version FOR UPDATE;

-- name: try_lock
SELECT version FROM {schema}.rrwd_version FOR UPDATE NOWAIT;

-- name: announce_supersession
SELECT pg_advisory_xact_lock_shared(hashtext('rrwd settings'), hashtext($1));

-- name: is_superseded
SELECT EXISTS (
    SELECT FROM pg_catalog.pg_locks JOIN pg_catalog.pg_database AS db ON db.oid = database
    WHERE locktype = 'advisory' AND datname = current_database()
        AND classid = hashtext('rrwd settings')::oid AND objid = hashtext($1)::oid AND objsubid = 2
);

-- name: state
SELECT settings, built, vertices, edges, baskets, coalesce((SELECT kind FROM {schema}.feed), ''),
    update_id + 1, newest_event, historical, clock_held, clock_timestamp(), has_hashtags, has_other_input, needs_ranking, last_attempt,
    api_hash, schema_name, to_regclass('pg_catalog.pg_dist_partition') IS NOT NULL
FROM {schema}.state;

-- name: set_settings
-- Keys that this program does not know stay as they are.
UPDATE {schema}.state SET settings = settings || $1::text::jsonb;

-- name: set_input_kind
-- The table feed says what the graph is made from. It is unrelated to the feed of changes.
INSERT INTO {schema}.feed (kind, refuses) VALUES ($1, $2::text[])
ON CONFLICT (only_row) DO UPDATE SET kind = excluded.kind, refuses = excluded.refuses;

-- name: finish_update
UPDATE {schema}.state
SET settings = settings || $1::text::jsonb, built = settings || $1::text::jsonb,
    vertices = $2, edges = $3, baskets = $4, newest_event = $5, historical = $6, clock_held = $7,
    has_hashtags = $8, has_other_input = $9, last_attempt = $10, needs_ranking = false,
    late_baskets = late_baskets + $11, late_messages = late_messages + $12, last_update_at = clock_timestamp();

-- name: lock_for_reading
-- This never waits. A further connection of an update could otherwise queue behind a session that waits
-- for the update itself, which is a deadlock that the server cannot see.
LOCK {schema}.{table} IN ACCESS SHARE MODE NOWAIT;

-- name: savepoint
SAVEPOINT before_queue;

-- name: put_queue_back
ROLLBACK TO before_queue;

-- name: take_queue
-- One statement sees all of a writer's transaction or none of it, and consumes just what it saw.
-- The last column is there for its effect.
WITH taken AS (DELETE FROM {schema}.delta WHERE {schema}.change_kind(op) IN ('edges', 'baskets', 'vertices') RETURNING *)
SELECT op, source, target, coalesce(weight, 0), items, at, queued_at, body,
    CASE op WHEN 'remove_vertex' THEN {schema}.erase_label(source, id) IS NULL END
FROM taken ORDER BY id;

-- name: drop_queue
-- Labels outlive the graph that an import replaces, so a removal must still erase them.
WITH dropped AS (DELETE FROM {schema}.delta WHERE {schema}.change_kind(op) IN ('edges', 'baskets', 'vertices') RETURNING op, source, id)
SELECT {schema}.erase_label(source, id) FROM dropped WHERE op = 'remove_vertex';

-- name: reject
WITH taken AS (
    DELETE FROM {schema}.delta
    WHERE op = ANY ($1)
        OR {schema}.change_kind(op) IN ('edges', 'vertices') AND (source = ANY ($2) OR target = ANY ($2))
        OR items && $2
    RETURNING *
), moved AS (
    INSERT INTO {schema}.rejected SELECT *, $3 FROM taken
)
SELECT count(*) FROM taken;

-- name: clear_queue
DELETE FROM {schema}.delta;
DELETE FROM {schema}.rejected;
DELETE FROM {schema}.crowd_mutes;
UPDATE {schema}.state SET late_baskets = 0, late_messages = 0;

-- name: clear_graph
DELETE FROM {schema}.feed;
DELETE FROM {schema}.vertex_keys;
DELETE FROM {schema}.update_log;
DELETE FROM {schema}.packed_changes;
DELETE FROM {schema}.packed_activity;
DELETE FROM {schema}.message_baskets;
-- Ids go on, so that a reader of the feed is told that its cursor is too old.
UPDATE {schema}.state SET built = NULL, vertices = 0, edges = 0, baskets = 0, newest_event = NULL, last_update_at = NULL,
    historical = false, clock_held = false, has_hashtags = false, has_other_input = false,
    update_id = update_id + 1, changes_since = update_id + 1;

-- name: analyze
ANALYZE (SKIP_LOCKED) {schema}.vertex_keys, {schema}.packed_edges, {schema}.packed_walks,
    {schema}.packed_visits, {schema}.packed_members, {schema}.packed_similar;

-- name: vacuum_queue
-- Truncation would wait seconds for a pause in the writes; autovacuum does it later.
VACUUM (SKIP_LOCKED, TRUNCATE false) {schema}.delta;
