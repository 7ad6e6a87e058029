-- name: standard_settings
-- Overrides, until the transaction ends, whatever the server, the database or the role has set that
-- would change a result or cut work short. It returns a row for each, and passes over those that
-- this version lacks. Its names are qualified because the search path may be one of them.
SELECT pg_catalog.set_config(name, value, true)
FROM (VALUES
    ('statement_timeout', '0'),
    ('lock_timeout', '0'),
    ('idle_in_transaction_session_timeout', '0'),
    ('transaction_timeout', '0'),
    ('default_transaction_isolation', 'read committed'),
    ('client_encoding', 'UTF8'),
    ('standard_conforming_strings', 'on'),
    ('DateStyle', 'ISO'),
    ('IntervalStyle', 'postgres'),
    ('extra_float_digits', '1'),
    ('bytea_output', 'hex'),
    ('array_nulls', 'on'),
    ('quote_all_identifiers', 'off'),
    ('gin_fuzzy_search_limit', '0'),
    ('plpgsql.extra_errors', 'none')
) AS standard (name, value)
WHERE NOT pg_catalog.starts_with(pg_catalog.current_setting(name, true), value)
UNION ALL
-- The rest of the path stays, since it finds a followed table and the operators of its types.
SELECT pg_catalog.set_config('search_path', pg_catalog.concat('pg_catalog, ', pg_catalog.current_setting('search_path')), true)
WHERE 'pg_catalog' OPERATOR(pg_catalog.=) ANY ((pg_catalog.current_schemas(false))[2:]);

-- name: set_encoding
SELECT pg_catalog.set_config('client_encoding', $1, true);
