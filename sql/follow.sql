-- Reading the followed table. The queries with {{actions}} are Go templates.

-- name: follow_fragments
{{define "rows"}}
{{- if .Guarded}}(
    SELECT source_key, target_key, source, target, weight, at, usable AND meets IS NOT NULL AS usable, due
    FROM {schema}.follow_all_rows WHERE meets IS NOT FALSE
){{else if .Derived}}{schema}.follow_rows{{else}}(
    -- This view hides the time of a row that is dated too far ahead. Such a row is usable a day early, so it can wait an hour.
    SELECT *, {{if .Timed}}CASE WHEN NOT usable THEN now() + interval '1 hour' END{{else}}NULL::timestamptz{{end}} AS due
    FROM {schema}.follow_rows
){{end}}
{{- end}}

{{/* The followed table of a plan with its parents. A row whose foreign key is NULL stays, with NULL for the parent's columns. */}}
{{define "joined"}}
{{- .Main.Name}}{{range .Joins}}
LEFT JOIN {{.Table.Name}} AS {{.Alias}} ON {{$.On .}}{{end}}
{{- end}}

{{/* In a trigger, the present name of the graph's schema. */}}
{{define "own schema" -}}
(SELECT pronamespace::regnamespace FROM pg_trigger JOIN pg_proc AS p ON p.oid = tgfoid WHERE tgrelid = TG_RELID AND tgname = TG_NAME)
{{- end}}

{{/* Makes a keyedPlan's table note the key of each row that is written. */}}
{{define "keyed triggers" -}}
ALTER TABLE {schema}.{{.Objects}}_notes ALTER key TYPE {{.Key.KeyType}} USING NULL;

-- The triggers read a row through this, which goes on working when a column is renamed.
CREATE FUNCTION {schema}.{{.Objects}}_key({{.Table}}) RETURNS {{.Key.KeyType}} LANGUAGE sql IMMUTABLE RETURN ($1).{{.Key.Name}};

CREATE FUNCTION {schema}.{{.Objects}}_note() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path = {schema}, pg_temp AS ${{.Trigger}}$
BEGIN
    IF TG_OP = 'UPDATE' AND TG_ARGV[0] = 'rows' THEN
        -- The other trigger fires if a value has changed.
    ELSIF to_regproc('{{.Objects}}_note') IS NULL THEN
        -- The schema was renamed, so it is off the search path, and only the trigger leads to it.
        EXECUTE format(
            'INSERT INTO %1$s.{{.Objects}}_notes SELECT %1$s.{{.Objects}}_key($1) WHERE $3 UNION ALL SELECT %1$s.{{.Objects}}_key($2) WHERE $4',
            {{template "own schema"}}
        ) USING OLD, NEW, TG_OP <> 'INSERT', TG_OP <> 'DELETE';
    ELSE
        INSERT INTO {{.Objects}}_notes
        SELECT {{.Objects}}_key(OLD) WHERE TG_OP <> 'INSERT' UNION ALL SELECT {{.Objects}}_key(NEW) WHERE TG_OP <> 'DELETE';
    END IF;
    RETURN NULL;
END
${{.Trigger}}$;
REVOKE EXECUTE ON FUNCTION {schema}.{{.Objects}}_note() FROM PUBLIC;

-- Both triggers name the key, so dropping it takes them along.
CREATE TRIGGER {{.Trigger}}_rows AFTER INSERT OR DELETE OR UPDATE OF {{.Key.Name}} ON {{.Table}}
FOR EACH ROW EXECUTE FUNCTION {schema}.{{.Objects}}_note('rows');
CREATE TRIGGER {{.Trigger}}_values AFTER UPDATE ON {{.Table}}
FOR EACH ROW WHEN (NOT record_image_eq(ROW({{list "OLD." .Read}}), ROW({{list "NEW." .Read}})))
EXECUTE FUNCTION {schema}.{{.Objects}}_note('values');
ALTER TABLE {{.Table}} ENABLE ALWAYS TRIGGER {{.Trigger}}_rows, ENABLE ALWAYS TRIGGER {{.Trigger}}_values;
{{- end}}

{{/* Writes the CTE wanted to the labels. A NULL label removes one. */}}
{{define "store labels" -}}
, removed AS (
    DELETE FROM {schema}.vertex_labels WHERE vertex IN (SELECT vertex FROM wanted WHERE label IS NULL)
)
INSERT INTO {schema}.vertex_labels AS stored (vertex, label) SELECT vertex, label FROM wanted WHERE label IS NOT NULL
ON CONFLICT (vertex) DO UPDATE SET label = excluded.label WHERE stored.label <> excluded.label
{{- end}}

{{/* The weight of a row. A basket has the greatest of its rows' weights. */}}
{{define "weight"}}
{{- if .WeighsBaskets}}coalesce(max(weight) FILTER (WHERE usable) OVER (PARTITION BY source), 0){{else}}weight{{end}}
{{- end}}

{{/* The baskets or pairs that the CTE notes names, or whose time has come. */}}
{{define "touched"}}
noted AS MATERIALIZED (
    TABLE notes
    {{- if .BothWays}}
    UNION ALL SELECT target, source FROM notes
    {{- else if .Timed}}
    UNION ALL
    SELECT note.source, NULL
    FROM {schema}.follow_skipped AS s, jsonb_populate_record(NULL::{schema}.follow_notes, jsonb_build_object('source', s.source)) AS note
    WHERE s.due_at <= now()
    {{- end}}
), touched AS MATERIALIZED (
    SELECT DISTINCT ON (3, 4)
        source AS source_key, target AS target_key,
        source::text COLLATE "C" AS source, {{if .Edges}}target::text{{else}}''{{end}} COLLATE "C" AS target
    FROM (
        TABLE noted
        {{- if and .Referenced .Derived (not .NotesParents)}}
        -- A referenced row's key equals those of its baskets, but may be spelled otherwise.
        UNION ALL SELECT source_key, NULL FROM {schema}.follow_all_rows WHERE source_key IN (SELECT source FROM noted)
        {{- end}}
    ) AS keys
)
{{- end}}

{{/* What follow_skipped keeps of the rows in the CTE present. */}}
{{define "skipped"}}
    SELECT {schema}.follow_bucket(source, {{if .Edges}}target{{else}}''{{end}}), count(*) FILTER (WHERE NOT usable),
        min(source) FILTER (WHERE octet_length(source) BETWEEN 1 AND 1024 AND (usable OR due IS NOT NULL)),
        min(target) FILTER (WHERE usable), min(due) FILTER (WHERE octet_length(source) BETWEEN 1 AND 1024)
    FROM present WHERE NOT usable{{if .Edges}} OR weight = 0 OR source = target{{end}} GROUP BY 1
{{- end}}

-- name: follow_savepoint
SAVEPOINT before_reading;

-- name: follow_roll_back
-- This gives up the locks on the table, and the settings for reading it.
ROLLBACK TO before_reading;
RELEASE before_reading;

-- name: follow_keep
RELEASE before_reading;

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

-- name: follow_open
SET LOCAL row_security = off;
SELECT FROM {schema}.{table}_rows LIMIT 0;

-- name: follow_scan
SET LOCAL enable_seqscan = on;
SET LOCAL enable_hashjoin = on;
SET LOCAL enable_nestloop = off;

-- name: follow_leave
SET LOCAL enable_nestloop TO DEFAULT;
SET LOCAL rrwd.following = off;

-- name: follow_forget
-- The removals tell a reload which baskets were written, and so are new if they have no time.
WITH notes AS (DELETE FROM {schema}.follow_notes RETURNING source::text COLLATE "C" AS source)
INSERT INTO {schema}.delta (op, source)
SELECT DISTINCT 'remove_basket', source FROM notes WHERE {{not .Edges}} AND octet_length(source) BETWEEN 1 AND 1024;
DELETE FROM {schema}.follow_skipped;
UPDATE {schema}.state SET follow_loaded = true;

-- name: follow_load
SELECT usable, source, target, {{template "weight" .}}, at FROM {{template "rows" .}} AS r;

-- name: follow_load_skipped
WITH present AS (SELECT * FROM {{template "rows" .}} AS r)
{{- template "skipped" .}};

-- name: follow_note_children
-- Replaces the notes of parents with notes of their baskets or pairs, in one snapshot. A trigger could not
-- do this, since it does not see the children that open transactions have written. Any foreign key may lack an
-- index, so the planner is left to choose.
SET LOCAL enable_seqscan = on;
SET LOCAL enable_hashjoin = on;
WITH taken AS (DELETE FROM {schema}.{table}_notes WHERE parent IS NOT NULL)
INSERT INTO {schema}.{table}_notes (source, target)
SELECT DISTINCT ON (source::text COLLATE "C", target::text COLLATE "C") source, target FROM {schema}.{table}_children;

-- name: follow_take
-- One statement consumes the notes that it sees, and queues what the table holds for them in that
-- same snapshot. Keys are matched by value, for the index, and by text, since 1.0 = 1.00.
WITH notes AS (
    DELETE FROM {schema}.follow_notes WHERE parent IS NULL RETURNING source, target
), {{template "touched" .}}, present AS MATERIALIZED (
    SELECT r.source, r.target, r.weight, r.at, r.usable, r.due
    FROM touched AS t
    JOIN {{template "rows" .}} AS r ON r.source_key = t.source_key AND r.source = t.source
        {{if .Edges}}AND r.target_key = t.target_key AND r.target = t.target{{end}}
    UNION ALL
    SELECT source, target, weight, at, usable, due
    FROM {{template "rows" .}} AS r
    WHERE (source_key IS NOT DISTINCT FROM NULL{{if .Edges}} OR target_key IS NOT DISTINCT FROM NULL{{end}})
        AND EXISTS (SELECT FROM touched WHERE source IS NULL OR target IS NULL)
), forgotten AS (
    DELETE FROM {schema}.follow_skipped WHERE bucket IN (SELECT {schema}.follow_bucket(source, target) FROM touched)
), skipped AS (
    INSERT INTO {schema}.follow_skipped (bucket, row_count, source, target, due_at)
    {{- template "skipped" .}}
)
INSERT INTO {schema}.delta (op, source, target, weight, items, at)
SELECT op, source, target, weight, items, at FROM (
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
    SELECT 2, 'add_basket', source, NULL, max(weight), array_agg(target), min(at)
    FROM (
        SELECT source, target, at, {{template "weight" .}} AS weight, row_number() OVER (ORDER BY source) / 100000 AS piece
        FROM present WHERE usable
    ) AS numbered
    GROUP BY source, piece
{{- end}}
) AS changes (stage, op, source, target, weight, items, at)
ORDER BY stage;

-- name: follow_loose_ends
-- The ends of the pairs that follow_take has queued, unless a row without an edge names them.
SELECT DISTINCT ends.key
FROM {schema}.delta, LATERAL (VALUES (source COLLATE "C"), (target COLLATE "C")) AS ends (key)
WHERE op = 'remove_edge'
    AND NOT EXISTS (SELECT FROM {schema}.follow_skipped AS s WHERE s.source = ends.key AND s.target IS NOT NULL)
    AND NOT EXISTS (SELECT FROM {schema}.follow_skipped AS s WHERE s.target = ends.key);

-- name: without_edges
SELECT id FROM {schema}.vertex_keys WHERE id = ANY ($1)
EXCEPT SELECT vertex FROM {schema}.packed_edges WHERE vertex = ANY ($1) AND part = 0
EXCEPT SELECT vertex FROM {schema}.packed_incoming WHERE vertex = ANY ($1) AND part = 0;
