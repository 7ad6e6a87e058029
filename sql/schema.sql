-- name: schema_exists
SELECT
    EXISTS (SELECT FROM pg_catalog.pg_namespace WHERE nspname = $1),
    EXISTS (SELECT FROM pg_catalog.pg_tables WHERE schemaname = $1 AND tablename = 'rrwd_version'),
    current_setting('server_encoding');

-- name: lock_migration
SELECT pg_advisory_xact_lock(hashtextextended('rrwd migrate ' || $1, 0));

-- name: create_schema
CREATE SCHEMA {schema};

-- name: create_version
CREATE TABLE {schema}.rrwd_version (version integer PRIMARY KEY);
INSERT INTO {schema}.rrwd_version VALUES (-1);

-- name: enter_schema
SET LOCAL search_path = {schema}, pg_temp;

-- name: version
SELECT version FROM {schema}.rrwd_version;

-- name: version_and_api_hash
SELECT version, api_hash FROM {schema}.rrwd_version, {schema}.state;

-- name: lock_status_view
-- A reader locks this view and then its tables, so a migration must take them in that order too, or
-- the two can deadlock. This statement changes nothing, and unlike LOCK it leaves the tables alone.
ALTER VIEW IF EXISTS {schema}.status RESET (check_option);

-- name: set_version
UPDATE {schema}.rrwd_version SET version = $1;

-- name: graphs
SELECT schemaname::text FROM pg_catalog.pg_tables WHERE tablename = 'rrwd_version' ORDER BY 1;

-- name: own_graphs
SELECT schemaname::text FROM pg_catalog.pg_tables WHERE tablename = 'rrwd_version' AND tableowner = current_user ORDER BY 1;

-- name: finish_migration
-- $2 is the default settings, which the view status then shows for any that the schema lacked.
UPDATE {schema}.state SET api_hash = $1, settings = $2::text::jsonb || settings, built = $2::text::jsonb || built;

-- name: function_ids
SELECT ARRAY(SELECT oid::bigint FROM pg_proc WHERE pronamespace = quote_ident($1)::regnamespace)::text;

-- name: grant_new_functions
-- Where PUBLIC gets no EXECUTE, a migration would otherwise break the roles that use the schema. A
-- function that runs with its caller's rights gives them nothing that they lack. The functions that
-- existed before, which $2 lists, keep their grants as they are.
SELECT format('GRANT EXECUTE ON FUNCTION %s TO %s', added.oid::regprocedure, string_agg(DISTINCT usage.grantee::regrole::text, ', '))
FROM pg_namespace AS namespace
JOIN pg_proc AS added ON added.pronamespace = namespace.oid,
aclexplode(namespace.nspacl) AS usage
WHERE namespace.nspname = $1 AND usage.privilege_type = 'USAGE' AND usage.grantee <> 0
    AND added.oid <> ALL ($2::text::oid[]) AND NOT added.prosecdef
    AND NOT has_function_privilege(usage.grantee, added.oid, 'EXECUTE')
GROUP BY added.oid;
