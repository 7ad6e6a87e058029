-- What the catalog says of a table that is to be followed.

-- name: follow_table
-- The last column is why it cannot be followed, if so.
SELECT c.oid, format('%I.%I', n.nspname, c.relname), c.oid::regclass::text, c.relname::text, c.relkind = 'p', CASE
    WHEN c.relkind IN ('v', 'm') THEN 'it is a view; follow the table under it'
    WHEN c.relkind = 'f' THEN 'it is a foreign table, whose rows change without a trigger firing'
    WHEN c.relkind NOT IN ('r', 'p') THEN 'it is not a table'
    WHEN c.relpersistence <> 'p' THEN 'it is temporary or unlogged, so its rows can vanish without a trigger firing'
    WHEN c.relkind = 'r' AND EXISTS (SELECT FROM pg_inherits WHERE inhparent = c.oid)
        THEN 'other tables inherit from it, and would not inherit its triggers'
    WHEN EXISTS (
        SELECT FROM pg_partition_tree(c.oid) JOIN pg_class AS leaf ON leaf.oid = relid
        WHERE isleaf AND (leaf.relkind <> 'r' OR leaf.relpersistence <> 'p')
    ) THEN 'it has a foreign or unlogged partition'
    ELSE ''
END
FROM pg_class AS c JOIN pg_namespace AS n ON n.oid = c.relnamespace
WHERE c.oid = to_regclass($1);

-- name: follow_columns
WITH RECURSIVE columns AS (
    SELECT attnum, attname, attgenerated, atttypid AS type FROM pg_attribute WHERE attrelid = $1 AND attnum > 0 AND NOT attisdropped
    UNION ALL
    SELECT attnum, attname, attgenerated, typbasetype FROM columns JOIN pg_type ON oid = type WHERE typtype = 'd'
)
SELECT attnum, attname::text, quote_ident(attname), format_type(type, -1), attgenerated = 'v'
FROM columns JOIN pg_type ON oid = type WHERE typtype <> 'd'
ORDER BY attnum;

-- name: follow_unique
SELECT EXISTS (
    SELECT FROM pg_index
    WHERE indrelid = $1 AND indisunique AND indisvalid AND indpred IS NULL AND (indkey::int2[])[0:indnkeyatts - 1] <@ $2::int2[]
);

-- name: follow_foreign_keys
-- The foreign keys that can be reached from table $1. A key to a partitioned table has a copy for each partition,
-- which is left out. The last column makes the index that finds a parent's children, if that is missing.
WITH RECURSIVE keys AS (
    SELECT DISTINCT conrelid, confrelid, conkey, confkey FROM pg_constraint AS c
    WHERE contype = 'f' AND NOT EXISTS (SELECT FROM pg_constraint AS whole WHERE whole.oid = c.conparentid AND whole.conrelid = c.conrelid)
), reached (oid) AS (
    SELECT $1::oid UNION SELECT confrelid FROM keys JOIN reached ON oid = conrelid
)
SELECT conrelid, confrelid, format('%s.%I', parent.relnamespace::regnamespace, parent.relname), parent.relname::text, own, referenced,
    CASE WHEN EXISTS (SELECT FROM pg_index WHERE indrelid = conrelid AND indisvalid AND indpred IS NULL
        AND (indkey::int2[])[0:cardinality(conkey) - 1] <@ conkey)
    THEN '' ELSE format('CREATE INDEX ON %s (%s);', conrelid::regclass, quoted) END
FROM keys
JOIN reached ON reached.oid = conrelid
JOIN pg_class AS parent ON parent.oid = confrelid
CROSS JOIN LATERAL (
    SELECT array_agg(a.attname::text ORDER BY place), array_agg(b.attname::text ORDER BY place), string_agg(quote_ident(a.attname), ', ' ORDER BY place)
    FROM generate_subscripts(conkey, 1) AS place
    JOIN pg_attribute AS a ON a.attrelid = conrelid AND a.attnum = conkey[place]
    JOIN pg_attribute AS b ON b.attrelid = confrelid AND b.attnum = confkey[place]
) AS columns (own, referenced, quoted)
ORDER BY conrelid, conkey, confrelid;

-- name: follow_probe
-- A view makes PostgreSQL say what a condition reads and calls. The key has to have an = operator.
CREATE TEMPORARY VIEW follow_probe AS
SELECT ROW({{.Target.Qualified}}{{with .Weight.Qualified}}, {{.}}{{end}}{{with .Time.Qualified}}, {{.}}{{end}}{{with .Text.Qualified}}, {{.}}{{end}})::text AS others,
    {{.Source.Qualified}}::{{.Source.Type}} = {{.Source.Qualified}}::{{.Source.Type}} AS comparable
FROM {{template "joined" .}}{{with .Where}} WHERE (
{{.}}
){{end}};

-- name: follow_probe_condition
EXPLAIN SELECT FROM {{template "joined" .}} WHERE (
{{.Where}}
);

-- name: follow_probed
-- pg_depend leaves out built-in functions and tables, so this reads the view's parse tree. The
-- patterns have no backslash, whose meaning depends on standard_conforming_strings.
SELECT
    pg_get_viewdef(ev_class),
    ARRAY(
        SELECT found[1]::oid::regclass::text FROM regexp_matches(ev_action::text, ':rtekind 0 :relid ([0-9]+)', 'g') AS found
        WHERE found[1]::oid <> ev_class
    ),
    ARRAY(
        SELECT proname::text FROM regexp_matches(ev_action::text, ':(?:op)?funcid ([0-9]+)', 'g') AS found
        JOIN pg_proc ON pg_proc.oid = found[1]::oid WHERE provolatile <> 'i'
        UNION
        SELECT 'the date, time or user' WHERE ev_action::text LIKE '%{SQLVALUEFUNCTION%'
    ),
    ev_action::text ~ ':has(Aggs|WindowFuncs|DistinctOn) true|:(limitCount|limitOffset|tablesample) [{]|:varattno (0|-)'
FROM pg_rewrite WHERE ev_class = 'pg_temp.follow_probe'::regclass;

-- name: follow_probed_columns
SELECT DISTINCT refobjsubid::int2
FROM pg_rewrite AS r JOIN pg_depend ON classid = 'pg_rewrite'::regclass AND objid = r.oid
WHERE ev_class = 'pg_temp.follow_probe'::regclass AND refclassid = 'pg_class'::regclass AND refobjid = $1;

-- name: follow_probe_whole
-- With a second table, every release of PostgreSQL prints the table of each column.
CREATE TEMPORARY VIEW follow_probe_whole AS SELECT FROM {{template "joined" .}}, (SELECT) AS rrwd_other WHERE (
{{.Where}}
);

-- name: follow_probed_whole
SELECT coalesce(substring(rtrim(pg_get_viewdef('pg_temp.follow_probe_whole'::regclass), ';') FROM 'rrwd_other[[:space:]]+WHERE (.*)'), ''), quote_ident($1);

-- name: follow_probe_part
CREATE TEMPORARY VIEW follow_probe_part AS SELECT FROM {{.Main.Name}} AS rrwd_row WHERE {{.Filter.On "rrwd_row"}};

-- name: follow_probed_part
-- Whether the part reads a column, and only compares columns and constants by built-in functions that cannot fail. A
-- leakproof function raises no error on any value, but text needs a collation. Times are left out, since printed SQL may
-- be run in another time zone.
SELECT tree ~ '[{]VAR ' AND NOT EXISTS (
    SELECT FROM regexp_matches(tree, '[{]([A-Z]+)', 'g') AS node
    WHERE node[1] <> ALL ('{QUERY, RANGETBLENTRY, RTE, RTEPERMISSIONINFO, ALIAS, FROMEXPR, RANGETBLREF, VAR, CONST, BOOLEXPR, NULLTEST, BOOLEANTEST,
        OPEXPR, DISTINCTEXPR, SCALARARRAYOPEXPR, FUNCEXPR, COALESCEEXPR, RELABELTYPE, ARRAYEXPR, ARRAYCOERCEEXPR, CASETESTEXPR}')
) AND NOT EXISTS (
    SELECT FROM regexp_matches(tree, ':(?:op)?funcid ([0-9]+) [^{]*:inputcollid ([0-9]+)', 'g') AS call
    LEFT JOIN pg_proc AS p ON p.oid = call[1]::oid
    LEFT JOIN pg_type AS argument ON argument.oid = p.proargtypes[0]
    WHERE (pronamespace = 'pg_catalog'::regnamespace AND typcategory <> 'D' AND (typcollation = 0 OR call[2] <> '0')
        AND (proleakproof OR prosrc ~ '^((enum|numeric)_(eq|ne|lt|le|gt|ge)|int[248]_numeric)$')) IS NOT TRUE
)
FROM pg_rewrite, LATERAL (SELECT ev_action::text) AS parsed (tree) WHERE ev_class = 'pg_temp.follow_probe_part'::regclass;

-- name: follow_referenced
-- The column of table $3 that column $2 of table $1 references.
SELECT a.attname::text
FROM pg_constraint JOIN pg_attribute AS a ON a.attrelid = confrelid AND a.attnum = confkey[1]
WHERE contype = 'f' AND conrelid = $1 AND conkey = ARRAY[$2::int2] AND confrelid = $3 AND a.attnotnull;
