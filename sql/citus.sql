-- These run only where the extension Citus is installed. docs/scaling.md describes the layout.

-- name: has_citus
SELECT pg_catalog.to_regclass('pg_catalog.pg_dist_partition') IS NOT NULL;

-- name: is_distributed
SELECT EXISTS (
    SELECT FROM pg_catalog.pg_dist_partition JOIN pg_catalog.pg_class ON oid = logicalrelid
    WHERE relnamespace = pg_catalog.to_regnamespace(quote_ident($1)) AND relname = 'packed_edges'
);

-- name: coordinator_is_node
SELECT pg_catalog.citus_is_coordinator() AND EXISTS (SELECT FROM pg_catalog.pg_dist_node WHERE groupid = 0);

-- name: distribute
-- It runs with the schema as the search path, and does only what is still to do.
SET LOCAL statement_timeout = 0;
DO $$
DECLARE
    here CONSTANT regnamespace := quote_ident(current_schema());
    bulk regclass;
    func regprocedure;
BEGIN
    -- Citus needs a statement's values to find its shards, so it has no generic plans. And it takes a
    -- query of vertex_keys for one on a shard, which may call no function that reads other shards,
    -- although it runs on the coordinator.
    FOR func IN
        SELECT oid FROM pg_proc
        WHERE pronamespace = here AND provolatile = 's' AND proconfig IS NOT NULL
            AND 'citus.allow_nested_distributed_execution=on' <> ALL (proconfig)
    LOOP
        EXECUTE format('ALTER FUNCTION %s SET plan_cache_mode = force_custom_plan', func);
        EXECUTE format('ALTER FUNCTION %s SET citus.allow_nested_distributed_execution = on', func);
    END LOOP;

    IF 'vertex_keys'::regclass NOT IN (SELECT logicalrelid FROM pg_dist_partition) THEN
        PERFORM create_reference_table('vertex_keys');
        PERFORM truncate_local_data_after_distributing_table('vertex_keys');
    END IF;

    -- The tables that hold a list for each vertex. The log stays, so that it commits with its cursor.
    FOR bulk IN
        SELECT conrelid FROM pg_constraint
        WHERE connamespace = here AND pg_get_constraintdef(oid) = 'PRIMARY KEY (vertex, part)'
            AND starts_with(conname, 'packed_') AND conrelid NOT IN (SELECT logicalrelid FROM pg_dist_partition)
        ORDER BY conrelid <> 'packed_edges'::regclass
    LOOP
        PERFORM create_distributed_table(bulk, 'vertex',
            colocate_with => CASE bulk WHEN 'packed_edges'::regclass THEN 'none' ELSE 'packed_edges' END);
        PERFORM truncate_local_data_after_distributing_table(bulk);
    END LOOP;
END
$$;

-- name: share_settings
SET LOCAL citus.propagate_set_commands = local;

-- name: tune_coordinator
SET LOCAL citus.propagate_set_commands = none;
SET LOCAL plan_cache_mode = force_custom_plan;

-- name: one_connection_each
SET LOCAL citus.multi_shard_modify_mode = sequential;

-- name: lock_shards
-- The row lock is free once the coordinator has committed, but this one only after the workers have.
SELECT pg_advisory_xact_lock(hashtextextended('rrwd shards ' || $1, 0));

-- name: unsettled_nodes
-- A prepared transaction keeps its locks, without a process. Those of other schemas do not matter.
SELECT format('%s:%s %s', nodename, nodeport, CASE WHEN success THEN 'has a prepared transaction' ELSE 'does not answer: ' || result END)
FROM pg_catalog.run_command_on_workers(format($$
    SELECT count(*)
    FROM pg_catalog.pg_locks AS held
    JOIN pg_catalog.pg_database AS db ON db.oid = held.database
    JOIN pg_catalog.pg_class AS shard ON shard.oid = held.relation
    JOIN pg_catalog.pg_namespace AS space ON space.oid = shard.relnamespace
    WHERE held.pid IS NULL AND db.datname = current_database() AND space.nspname = %L
$$, $1::text))
WHERE NOT success OR result <> '0';

-- name: recover_prepared
SELECT pg_catalog.recover_prepared_transactions();
