-- Following a table. The queries with {{actions}} are Go templates.

-- name: follow_ddl
-- Run this in one transaction, after 'rrwd migrate'. The next update loads the table.
SELECT {schema}.follow_check({{.Definition}}, {{.Replace}});
-- This waits for a vacuum without holding up writers. The locks after it do, so they give up soon.
LOCK TABLE {{range $i, $t := .Tables}}{{if $i}}, {{end}}{{$t.Name}}{{end}} IN SHARE UPDATE EXCLUSIVE MODE;
SET LOCAL lock_timeout = '{{.LockTimeout}}';
SELECT {schema}.follow_end();

CREATE VIEW {schema}.follow_rows AS
SELECT
    {{.Source.Name}}::{{.Source.Type}} AS source_key,
    {{.Target.Name}}::{{.Target.Type}} AS target_key,
    {{.Source.Name}}::text COLLATE "C" AS source,
    {{.Target.Name}}::text COLLATE "C" AS target,
    {{with .Weight.Name}}CASE WHEN {{.}} BETWEEN 5e-324 AND 1.7976931348623157e308 THEN {{.}}::float8 ELSE 0 END{{else}}1::float8{{end}} AS weight,
    {{with .Time.Name}}CASE WHEN {{.}} <= now() + interval '24 hours' THEN {{.}}::timestamptz END{{else}}NULL::timestamptz{{end}} AS at,
    (octet_length({{.Source.Name}}::text) BETWEEN 1 AND 1024 AND octet_length({{.Target.Name}}::text) BETWEEN 1 AND 1024
    {{- with .Weight.Name}}
        AND {{.}} BETWEEN 0 AND 1.7976931348623157e308{{end}}
    {{- with .Time.Name}}
        AND ({{.}} IS NULL OR {{.}} >= timestamptz '0002-01-01 00:00+00' AND {{.}} <= now() + interval '24 hours'){{end}}
    ) IS TRUE AS usable
FROM {{.Table}}{{with .Where}}
WHERE (
    {{.}}
){{end}};

ALTER TABLE {schema}.follow_notes ALTER source TYPE {{.Source.KeyType}} USING NULL, ALTER target TYPE {{.Source.KeyType}} USING NULL;

-- The triggers read a row through these, which go on working when a column is renamed.
{{- range .Tables}}
CREATE FUNCTION {schema}.follow_source({{.Name}}) RETURNS {{$.Source.KeyType}} LANGUAGE sql IMMUTABLE RETURN ($1).{{index .Keys 0}};
{{- end}}
{{- if .Edges}}
CREATE FUNCTION {schema}.follow_target({{.Table}}) RETURNS {{.Source.KeyType}} LANGUAGE sql IMMUTABLE RETURN ($1).{{.Target.Name}};
{{- end}}

CREATE FUNCTION {schema}.follow_note() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path = {schema}, pg_temp AS $$
BEGIN
    -- If the schema was renamed, it is off the search path, and only the trigger leads to it.
    IF to_regproc('follow_note') IS NULL THEN
        EXECUTE format(
            'INSERT INTO %1$s.follow_notes
            SELECT %1$s.follow_source($1){{if .Edges}}, %1$s.follow_target($1){{end}} WHERE $3 UNION ALL
            SELECT %1$s.follow_source($2){{if .Edges}}, %1$s.follow_target($2){{end}} WHERE $4',
            (SELECT pronamespace::regnamespace FROM pg_trigger JOIN pg_proc AS p ON p.oid = tgfoid
            WHERE tgrelid = TG_RELID AND tgname = TG_NAME)
        ) USING OLD, NEW, TG_OP <> 'INSERT', TG_OP <> 'DELETE';
        RETURN NULL;
    END IF;
    IF TG_OP <> 'INSERT' THEN
        INSERT INTO follow_notes VALUES (follow_source(OLD){{if .Edges}}, follow_target(OLD){{end}});
    END IF;
    IF TG_OP <> 'DELETE' THEN
        INSERT INTO follow_notes VALUES (follow_source(NEW){{if .Edges}}, follow_target(NEW){{end}});
    END IF;
    RETURN NULL;
END
$$;
REVOKE EXECUTE ON FUNCTION {schema}.follow_note() FROM PUBLIC;

-- What was queued by hand would be lost at the next load.
CREATE FUNCTION {schema}.follow_refuse() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE check_violation USING MESSAGE = format('this graph follows a table, so it refuses %s; write to the table', NEW.op);
END
$$;
CREATE TRIGGER follow_refuse BEFORE INSERT ON {schema}.delta FOR EACH ROW
WHEN (NEW.op NOT IN ('add_message', 'remove_author') AND current_setting('rrwd.following', true) IS DISTINCT FROM 'on')
EXECUTE FUNCTION {schema}.follow_refuse();

-- Both triggers name the key, so dropping it takes them along.
{{- range .Tables}}
CREATE TRIGGER {{$.Trigger}}_rows AFTER INSERT OR DELETE OR UPDATE OF {{list "" .Keys}} ON {{.Name}}
FOR EACH ROW EXECUTE FUNCTION {schema}.follow_note();
CREATE TRIGGER {{$.Trigger}}_values AFTER UPDATE ON {{.Name}}
FOR EACH ROW WHEN (NOT record_image_eq(ROW({{list "OLD." .Read}}), ROW({{list "NEW." .Read}})))
EXECUTE FUNCTION {schema}.follow_note();
ALTER TABLE {{.Name}} ENABLE ALWAYS TRIGGER {{$.Trigger}}_rows, ENABLE ALWAYS TRIGGER {{$.Trigger}}_values;
{{- end}}

SELECT {schema}.follow_start({{.Definition}}, {{.TableLiteral}});
SET LOCAL lock_timeout = 0;

-- name: unfollow
SET LOCAL lock_timeout = '{{.}}';
SELECT {schema}.follow_end();

-- name: follow_state
SELECT definition, followed::text, marks, load_directed, EXISTS (SELECT FROM {schema}.follow_notes)
FROM {schema}.follow_state, {schema}.state;

-- name: follow_parts
-- The tables that follow_rows reads, with their partitions and children. A mark changes when rows
-- may have come or gone without a trigger firing: with the file, or with the triggers' own rows.
WITH RECURSIVE parts (oid) AS (
    SELECT d.refobjid
    FROM pg_rewrite AS r
    JOIN pg_depend AS d ON d.classid = 'pg_rewrite'::regclass AND d.objid = r.oid
    WHERE r.ev_class = to_regclass($1 || '.follow_rows') AND d.refclassid = 'pg_class'::regclass AND d.refobjid <> r.ev_class
    UNION
    SELECT inhrelid FROM pg_inherits JOIN parts ON parts.oid = inhparent WHERE NOT inhdetachpending
)
SELECT
    c.oid::regclass::text,
    concat_ws(':', c.oid, c.relfilenode, triggers.versions),
    c.relkind = 'p' OR c.relkind = 'r' AND c.relpersistence = 'p',
    c.relkind = 'p' OR triggers.enabled = 2,
    c.relkind = 'p' OR EXISTS (
        SELECT FROM pg_index AS i
        JOIN pg_class AS ic ON ic.oid = i.indexrelid
        JOIN pg_am AS am ON am.oid = ic.relam
        WHERE i.indrelid = c.oid AND i.indisvalid AND i.indpred IS NULL AND am.amname IN ('btree', 'hash')
            AND i.indkey[0]::text = ANY (string_to_array(triggers.keys, ' '))
    ),
    pg_relation_size(c.oid) IS NOT DISTINCT FROM 0
FROM parts
JOIN pg_class AS c USING (oid)
CROSS JOIN LATERAL (
    SELECT count(*) FILTER (WHERE tgenabled IN ('A', 'O')), string_agg(xmin::text, ':' ORDER BY tgname), max(tgattr::text)
    FROM pg_trigger WHERE tgrelid = c.oid AND tgfoid = to_regprocedure($1 || '.follow_note()')
) AS triggers (enabled, versions, keys);

-- name: follow_enter
-- A key's text must not depend on the session, and row security must fail rather than hide rows.
SET LOCAL DateStyle = ISO;
SET LOCAL IntervalStyle = postgres;
SET LOCAL TimeZone = UTC;
SET LOCAL extra_float_digits = 1;
SET LOCAL bytea_output = hex;
SET LOCAL lc_monetary = 'C';
SET LOCAL row_security = off;
SET LOCAL rrwd.following = on;
SELECT FROM {schema}.follow_rows LIMIT 0;

-- name: follow_scan
SET LOCAL enable_seqscan = on;
SET LOCAL enable_hashjoin = on;
SET LOCAL enable_nestloop = off;

-- name: follow_leave
SET LOCAL enable_nestloop TO DEFAULT;
SET LOCAL rrwd.following = off;

-- name: follow_forget
DELETE FROM {schema}.follow_notes;
DELETE FROM {schema}.follow_skipped;

-- name: follow_load
SELECT usable, source, target, weight, at FROM {schema}.follow_rows;

-- name: follow_count_skipped
INSERT INTO {schema}.follow_skipped
SELECT {schema}.follow_bucket(source, CASE WHEN $1 THEN target ELSE '' END), count(*)
FROM {schema}.follow_rows WHERE NOT usable GROUP BY 1;

-- name: follow_take
-- One statement consumes the notes that it sees, and queues what the table holds for them in that
-- same snapshot. Keys are matched by value, for the index, and by text, since 1.0 = 1.00.
WITH taken AS (
    DELETE FROM {schema}.follow_notes RETURNING source, target
), touched AS MATERIALIZED (
    SELECT DISTINCT ON (3, 4)
        source AS source_key, target AS target_key,
        source::text COLLATE "C" AS source, {{if .Edges}}target::text{{else}}''{{end}} COLLATE "C" AS target
    FROM (TABLE taken{{if .BothWays}} UNION ALL SELECT target, source FROM taken{{end}}) AS noted
), present AS MATERIALIZED (
    SELECT r.source, r.target, r.weight, r.at, r.usable
    FROM touched AS t
    JOIN {schema}.follow_rows AS r ON r.source_key = t.source_key AND r.source = t.source
        {{if .Edges}}AND r.target_key = t.target_key AND r.target = t.target{{end}}
    UNION ALL
    SELECT source, target, weight, at, usable
    FROM {schema}.follow_rows
    WHERE (source_key IS NOT DISTINCT FROM NULL{{if .Edges}} OR target_key IS NOT DISTINCT FROM NULL{{end}})
        AND EXISTS (SELECT FROM touched WHERE source IS NULL OR target IS NULL)
), forgotten AS (
    DELETE FROM {schema}.follow_skipped WHERE bucket IN (SELECT {schema}.follow_bucket(source, target) FROM touched)
), skipped AS (
    INSERT INTO {schema}.follow_skipped
    SELECT {schema}.follow_bucket(source, {{if .Edges}}target{{else}}''{{end}}), count(*) FROM present WHERE NOT usable GROUP BY 1
)
INSERT INTO {schema}.delta (op, source, target, weight, items, at)
SELECT op::{schema}.change, source, target, weight, items, at FROM (
{{- if .Edges}}
    SELECT 1, 'remove_edge', source, target, NULL::float8, NULL::text[], NULL::timestamptz FROM touched
    WHERE octet_length(source) BETWEEN 1 AND 1024 AND octet_length(target) BETWEEN 1 AND 1024{{if .BothWays}} AND source <= target{{end}}
    UNION ALL
    SELECT 2, 'increment_edge', source, target, weight, NULL, NULL FROM present WHERE usable
{{- else}}
    SELECT 1, 'remove_basket', source, NULL, NULL::float8, NULL::text[], NULL::timestamptz FROM touched
    WHERE octet_length(source) BETWEEN 1 AND 1024
    UNION ALL
    -- A row of the queue holds only so many items.
    SELECT 2, 'add_basket', source, NULL, 1, array_agg(target), min(at)
    FROM (SELECT *, row_number() OVER (ORDER BY source) / 100000 AS piece FROM present WHERE usable) AS numbered
    GROUP BY source, piece
{{- end}}
) AS changes (stage, op, source, target, weight, items, at)
ORDER BY stage;

-- name: follow_set_direction
UPDATE {schema}.state SET load_directed = $1;

-- name: follow_set_marks
UPDATE {schema}.follow_state SET marks = $1 WHERE marks IS DISTINCT FROM $1;
