-- Whether the triggers have seen all that happened to the followed table. {table} begins the names of
-- the objects that were made for it: follow, follow_label or follow_message.
-- The row of state is read by subqueries. In a join, the planner would expect hundreds, and allocate caches for millions of rows.

-- name: follow_state
-- A migration cannot derive follow_all_rows from a view that another role made.
SELECT definition, followed::text, marks, load_directed, follow_loaded,
    EXISTS (SELECT FROM {schema}.follow_notes) OR EXISTS (SELECT FROM {schema}.follow_skipped WHERE due_at <= now()),
    to_regclass($1 || '.follow_all_rows') IS NOT NULL,
    to_regclass($1 || '.follow_children') IS NOT NULL,
    pg_typeof((NULL::{schema}.follow_notes).source) IN ('bigint', 'text', 'uuid')
FROM {schema}.follow_state, {schema}.state;

-- name: follow_names
-- Each name that the tables have had, and whether it is now that of a table which is not read.
WITH tables AS MATERIALIZED (SELECT * FROM {schema}.follow_tables('{table}_rows'))
SELECT name, EXISTS (
    SELECT FROM pg_class AS c JOIN pg_namespace AS n ON n.oid = c.relnamespace
    WHERE n.nspname = (parse_ident(known.name))[1]::name AND c.relname = (parse_ident(known.name))[2]::name
        AND c.relkind IN ('r', 'p') AND c.oid NOT IN (SELECT relation FROM tables)
)
FROM (SELECT unnest((SELECT names FROM {schema}.{table}_state)) UNION SELECT name FROM tables) AS known (name)
ORDER BY name;

-- name: follow_parts
-- The tables that the view reads, with their partitions and children. A fingerprint changes when rows
-- may have come or gone without a trigger firing: with the file, with the triggers' own rows, or
-- with the functions and enums through which the rows are read.
WITH RECURSIVE used (class, oid, attnum) AS (
    SELECT d.refclassid, d.refobjid, d.refobjsubid
    FROM pg_rewrite AS r
    JOIN pg_depend AS d ON d.classid = 'pg_rewrite'::regclass AND d.objid = r.oid
    WHERE r.ev_class = to_regclass($1 || '.{table}_rows') AND d.refobjid <> r.ev_class
    UNION
    SELECT d.refclassid, d.refobjid, d.refobjsubid
    FROM used JOIN pg_depend AS d ON d.classid = used.class AND d.objid = used.oid AND d.objsubid = used.attnum
    WHERE used.class <> 'pg_class'::regclass OR used.attnum > 0
), definitions (versions) AS MATERIALIZED (
    SELECT md5(string_agg(version, ':' ORDER BY version)) FROM (
        SELECT p.xmin::text FROM used JOIN pg_proc AS p USING (oid) WHERE class = 'pg_proc'::regclass
        UNION ALL
        SELECT e.xmin::text FROM used JOIN pg_enum AS e ON e.enumtypid = used.oid WHERE class = 'pg_type'::regclass
    ) AS versions (version)
), parts (oid, referenced) AS (
    SELECT relation::oid, relation <> (SELECT followed FROM {schema}.{table}_state) FROM {schema}.follow_tables('{table}_rows')
    UNION
    SELECT inhrelid, referenced FROM pg_inherits JOIN parts ON parts.oid = inhparent WHERE NOT inhdetachpending
)
SELECT
    c.oid::regclass::text,
    concat_ws(':', c.oid, c.relfilenode, triggers.versions, (TABLE definitions)),
    c.relkind = 'p' OR c.relkind = 'r' AND c.relpersistence = 'p',
    c.relkind = 'p' OR triggers.enabled = triggers.needed,
    c.relkind = 'p' OR triggers.always = triggers.needed,
    c.relkind = 'p' OR EXISTS (
        SELECT FROM pg_index AS i
        JOIN pg_class AS ic ON ic.oid = i.indexrelid
        JOIN pg_am AS am ON am.oid = ic.relam
        WHERE i.indrelid = c.oid AND i.indisvalid AND i.indpred IS NULL AND am.amname IN ('btree', 'hash')
            AND i.indkey[0]::text = ANY (string_to_array(triggers.keys, ' '))
    ),
    pg_relation_size(c.oid) IS NOT DISTINCT FROM 0,
    parts.referenced
FROM parts
JOIN pg_class AS c USING (oid)
CROSS JOIN LATERAL (
    SELECT count(*) FILTER (WHERE tgenabled IN ('A', 'O')), count(*) FILTER (WHERE tgenabled = 'A'),
        string_agg(xmin::text, ':' ORDER BY tgname), max(tgattr::text),
        CASE WHEN bool_or(tgtype & 12 = 12) THEN 2 ELSE 3 END -- with a filter, inserts (4) and deletes (8) have a trigger each
    FROM pg_trigger WHERE tgrelid = c.oid AND tgfoid = to_regprocedure($1 || '.{table}_note()')
) AS triggers (enabled, always, versions, keys, needed);

-- name: follow_set_direction
UPDATE {schema}.state SET load_directed = $1;

-- name: follow_set_fingerprints
-- The column marks holds the fingerprints that follow_parts gave.
UPDATE {schema}.{table}_state SET marks = $1, names = $2 WHERE marks IS DISTINCT FROM $1 OR names <> $2;
