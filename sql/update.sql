-- name: tune
-- Every query of an update is an index lookup, whatever stale statistics say. While rrwd computes,
-- the transaction is idle on purpose.
SET LOCAL enable_seqscan = off;
SET LOCAL enable_bitmapscan = off;
SET LOCAL enable_hashjoin = off;
SET LOCAL enable_mergejoin = off;
SET LOCAL jit = off;
SET LOCAL max_parallel_workers_per_gather = 0;
SET LOCAL plan_cache_mode = force_generic_plan;
SET LOCAL idle_in_transaction_session_timeout = 0;
-- This stops a query whose client was killed. Servers on some systems refuse the setting.
SELECT set_config('client_connection_check_interval', '1s', true) WHERE version() LIKE '%linux%';

-- name: lock
-- The one lock that updates, changes of settings and migrations share. It ends with the
-- transaction, so it works behind a pooler and never outlives its holder.
SELECT version FROM {schema}.rrwd_version FOR UPDATE;

-- name: try_lock
SELECT version FROM {schema}.rrwd_version FOR UPDATE NOWAIT;

-- name: state
SELECT settings, built, vertices, edges FROM {schema}.state;

-- name: set_settings
UPDATE {schema}.state SET settings = $1;

-- name: finish_update
UPDATE {schema}.state SET built = settings, vertices = $1, edges = $2, last_update_at = clock_timestamp();

-- name: savepoint
SAVEPOINT before_queue;

-- name: put_queue_back
ROLLBACK TO before_queue;

-- name: take_queue
-- One statement sees all of a writer's transaction or none of it, and consumes just what it saw.
WITH taken AS (DELETE FROM {schema}.delta RETURNING id, op, source, target, weight)
SELECT op::text, source, coalesce(target, ''), coalesce(weight, 0) FROM taken ORDER BY id;

-- name: reject
WITH taken AS (
    DELETE FROM {schema}.delta WHERE source = ANY ($1) OR target = ANY ($1)
    RETURNING source, target, weight, op, queued_at
)
INSERT INTO {schema}.rejected (source, target, weight, op, queued_at, reason) SELECT *, $2 FROM taken;

-- name: clear
DELETE FROM {schema}.delta;
DELETE FROM {schema}.rejected;
DELETE FROM {schema}.vertex_keys;
DELETE FROM {schema}.packed_edges;
DELETE FROM {schema}.packed_incoming;
DELETE FROM {schema}.packed_walks;
DELETE FROM {schema}.packed_visits;
DELETE FROM {schema}.packed_members;
UPDATE {schema}.state SET built = NULL, vertices = 0, edges = 0, last_update_at = NULL;

-- name: analyze
ANALYZE (SKIP_LOCKED) {schema}.vertex_keys, {schema}.packed_edges, {schema}.packed_walks,
    {schema}.packed_visits, {schema}.packed_members;

-- name: vacuum_queue
-- Truncation would wait seconds for a pause in the writes; autovacuum does it later.
VACUUM (SKIP_LOCKED, TRUNCATE false) {schema}.delta;
