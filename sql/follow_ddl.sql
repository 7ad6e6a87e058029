-- Starting and stopping to follow a table. These are Go templates.

-- name: follow_ddl
-- Run this in one transaction, after 'rrwd migrate'. The next update loads the table.
SELECT {schema}.follow_check({{.Definition}}, {{.Replace}});
-- This waits for a vacuum without holding up writers. The locks after it do, so they give up soon.
LOCK TABLE {{range $i, $t := .Tables}}{{if $i}}, {{end}}{{$t.Name}}{{end}} IN SHARE UPDATE EXCLUSIVE MODE;
SET LOCAL lock_timeout = '{{.LockTimeout}}';
SELECT {schema}.follow_end();

CREATE VIEW {schema}.follow_rows AS
SELECT
    {{.Source.Qualified}}::{{.Source.Type}} AS source_key,
    {{.Target.Qualified}}::{{.Target.Type}} AS target_key,
    {{.Source.Qualified}}::text COLLATE "C" AS source,
    {{.Target.Qualified}}::text COLLATE "C" AS target,
    {{with .Weight.Qualified}}CASE WHEN {{.}} BETWEEN 5e-324 AND 1.7976931348623157e308 THEN {{.}}::float8 ELSE 0 END{{else}}1::float8{{end}} AS weight,
    {{with .Time.Qualified}}CASE WHEN {{.}} <= now() + interval '24 hours' THEN {{.}}::timestamptz END{{else}}NULL::timestamptz{{end}} AS at,
    (octet_length({{.Source.Qualified}}::text) BETWEEN 1 AND 1024 AND octet_length({{.Target.Qualified}}::text) BETWEEN 1 AND 1024
    {{- with .Weight.Qualified}}
        AND {{.}} BETWEEN {{if $.Edges}}0 AND 1.7976931348623157e308{{else}}1 AND 1000000 AND {{.}} = trunc({{.}}){{end}}{{end}}
    {{- with .Time.Qualified}}
        AND ({{.}} IS NULL OR {{.}} >= timestamptz '0002-01-01 00:00+00' AND {{.}} <= now() + interval '24 hours'){{end}}
    ) IS TRUE AS usable
FROM {{template "joined" .}}{{with .Where}}
WHERE (
    {{.}}
){{end}};

ALTER TABLE {schema}.follow_notes ALTER source TYPE {{.Source.KeyType}} USING NULL, ALTER target TYPE {{.Source.KeyType}} USING NULL;

{{if .Links -}}
-- The baskets or pairs of the parents that are noted. Notes come and go too fast for statistics, so an array hides their number.
CREATE VIEW {schema}.follow_children AS
{{- range $i, $l := .Links}}{{if $i}}
UNION ALL{{end}}
SELECT {{$.Source.Qualified}}::{{$.Source.KeyType}} AS source, {{if $.Edges}}{{$.Target.Qualified}}{{else}}NULL{{end}}::{{$.Source.KeyType}} AS target
FROM {{$.Main.Name}}{{range .Via}}
JOIN {{.Table.Name}} AS {{.Alias}} ON {{$.On .}}{{end}}
JOIN unnest(ARRAY(SELECT DISTINCT parent_key FROM {schema}.follow_notes WHERE parent = {{.Table.Number}})) AS rrwd_noted (key)
    ON {{range $j, $pair := .Pairs}}{{if $j}} AND {{end}}{{$.ChildOf $l}}.{{.Child}} = (rrwd_noted.key ->> {{.Place}})::{{.Parent.Type}}{{end}}
WHERE EXISTS (SELECT FROM {schema}.follow_notes AS note WHERE note.parent = {{.Table.Number}})
{{- end}};

{{end -}}
-- The triggers read a row through these, which go on working when a column is renamed.
CREATE FUNCTION {schema}.follow_source({{.Main.Name}}) RETURNS {{.Source.KeyType}} LANGUAGE sql IMMUTABLE RETURN ($1).{{.Source.Name}};
{{- if .Edges}}
CREATE FUNCTION {schema}.follow_target({{.Main.Name}}) RETURNS {{.Source.KeyType}} LANGUAGE sql IMMUTABLE RETURN ($1).{{.Target.Name}};
{{- end}}
{{- range .Parents}}
CREATE FUNCTION {schema}.follow_parent_key({{.Name}}) RETURNS jsonb LANGUAGE sql STABLE
{{- if not .PlainKeys}} SET DateStyle = ISO SET IntervalStyle = postgres SET extra_float_digits = 1 SET lc_monetary = 'C'{{end}}
RETURN to_jsonb(ARRAY[{{range $i, $key := .Keys}}{{if $i}}, {{end}}($1).{{.}}::text COLLATE "C"{{end}}]);
{{- end}}
{{- if .Main.Partitioned}}
-- The text of this one shows whether the keys still have their names.
CREATE FUNCTION {schema}.follow_keys({{.Main.Name}}) RETURNS record LANGUAGE sql IMMUTABLE {{.Main.KeysBody}};
{{- end}}

CREATE FUNCTION {schema}.follow_note() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path = {schema}, pg_temp AS ${{.Trigger}}$
BEGIN
{{- if .Parents}}
    IF TG_ARGV[0] <> '0' THEN
        IF TG_OP = 'UPDATE' AND TG_ARGV[1] = 'rows' THEN
            -- The other trigger fires if a value has changed. A key that is set to itself must not cost a parent's baskets a reading.
        ELSIF to_regproc('follow_note') IS NULL THEN
            EXECUTE format(
                'INSERT INTO %1$s.follow_notes (parent, parent_key)
                SELECT $5, %1$s.follow_parent_key($1) WHERE $3 UNION SELECT $5, %1$s.follow_parent_key($2) WHERE $4',
                {{template "own schema"}}
            ) USING OLD, NEW, TG_OP <> 'INSERT', TG_OP <> 'DELETE', TG_ARGV[0]::smallint;
        ELSE
            INSERT INTO follow_notes (parent, parent_key)
            SELECT TG_ARGV[0]::smallint, follow_parent_key(OLD) WHERE TG_OP <> 'INSERT'
            UNION SELECT TG_ARGV[0]::smallint, follow_parent_key(NEW) WHERE TG_OP <> 'DELETE';
        END IF;
        RETURN NULL;
    END IF;
{{- end}}
{{- if .Main.Partitioned}}
    -- To pass a partition's row to a function, PostgreSQL converts it, and reads its large values.
    IF pg_get_function_sqlbody(to_regproc('follow_keys')) = {{literal .Main.KeysBody}} THEN
        IF TG_OP <> 'INSERT' THEN
            INSERT INTO follow_notes VALUES ({{list "OLD." .Main.QuotedKeys}});
        END IF;
        IF TG_OP <> 'DELETE' THEN
            INSERT INTO follow_notes VALUES ({{list "NEW." .Main.QuotedKeys}});
        END IF;
        RETURN NULL;
    END IF;
{{- end}}
    -- If the schema was renamed, it is off the search path, and only the trigger leads to it.
    IF to_regproc('follow_note') IS NULL THEN
        EXECUTE format(
            'INSERT INTO %1$s.follow_notes
            SELECT %1$s.follow_source($1){{if .Edges}}, %1$s.follow_target($1){{end}} WHERE $3 UNION ALL
            SELECT %1$s.follow_source($2){{if .Edges}}, %1$s.follow_target($2){{end}} WHERE $4',
            {{template "own schema"}}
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
${{.Trigger}}$;
REVOKE EXECUTE ON FUNCTION {schema}.follow_note() FROM PUBLIC;

-- What was queued by hand would be lost at the next load. follow_start makes the trigger that calls this.
CREATE FUNCTION {schema}.follow_refuse() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE check_violation USING MESSAGE = format('this graph follows a table, so it refuses %s; write to the table', NEW.op);
END
$$;

-- Both triggers name the key, so dropping it takes them along.
{{- range .Tables}}
CREATE TRIGGER {{$.Trigger}}_rows AFTER INSERT OR DELETE OR UPDATE OF {{list "" .Keys}} ON {{.Name}}
FOR EACH ROW EXECUTE FUNCTION {schema}.follow_note({{.Number}}, 'rows');
CREATE TRIGGER {{$.Trigger}}_values AFTER UPDATE ON {{.Name}}
FOR EACH ROW WHEN (NOT record_image_eq(ROW({{list "OLD." .Read}}), ROW({{list "NEW." .Read}})))
EXECUTE FUNCTION {schema}.follow_note({{.Number}}, 'values');
ALTER TABLE {{.Name}} ENABLE ALWAYS TRIGGER {{$.Trigger}}_rows, ENABLE ALWAYS TRIGGER {{$.Trigger}}_values;
{{- end}}

SELECT {schema}.follow_start({{.Definition}}, {{literal .Main.Name}}
{{- with .Joins}},
    ARRAY[{{range $i, $l := .}}{{if $i}}, {{end}}{{literal .Alias}}{{end}}],
    ARRAY[{{range $i, $l := .}}{{if $i}}, {{end}}{{literal .Table.Name}}{{end}}]::regclass[]
{{- end}});
SET LOCAL lock_timeout = 0;

-- name: unfollow
-- Run this in one transaction. It waits for a running update, and the graph stays as that leaves it.
SELECT FROM {schema}.rrwd_version FOR UPDATE;
{{- if .All}}
UPDATE {schema}.state SET load_directed = NULL;
{{- end}}
-- The locks on the tables hold up writers, so they give up soon.
SET LOCAL lock_timeout = '{{.LockTimeout}}';
{{- if .All}}
SELECT {schema}.follow_end();
{{- end}}
SELECT {schema}.follow_label_end();
SET LOCAL lock_timeout = 0;

-- name: follow_enable_always
SET LOCAL lock_timeout = '{{.}}';
SELECT {schema}.follow_enable_always();
