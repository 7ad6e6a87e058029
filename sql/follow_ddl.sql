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
{{- with .Partitioned}}
-- The text of this one shows whether the keys still have their names.
CREATE FUNCTION {schema}.follow_keys({{list "" .Tables}}) RETURNS record LANGUAGE sql IMMUTABLE {{.Body}};
{{- end}}

CREATE FUNCTION {schema}.follow_note() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path = {schema}, pg_temp AS ${{.Trigger}}$
BEGIN
{{- range $i, $t := .Tables}}{{if .Partitioned}}
    -- To pass a partition's row to a function, PostgreSQL converts it, and reads its large values.
    IF TG_ARGV[0] = '{{$i}}' AND pg_get_function_sqlbody(to_regproc('follow_keys')) = {{literal $.Partitioned.Body}} THEN
        IF TG_OP <> 'INSERT' THEN
            INSERT INTO follow_notes VALUES ({{list "OLD." .QuotedKeys}});
        END IF;
        IF TG_OP <> 'DELETE' THEN
            INSERT INTO follow_notes VALUES ({{list "NEW." .QuotedKeys}});
        END IF;
        RETURN NULL;
    END IF;
{{- end}}{{end}}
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
${{.Trigger}}$;
REVOKE EXECUTE ON FUNCTION {schema}.follow_note() FROM PUBLIC;

-- What was queued by hand would be lost at the next load. follow_start makes the trigger that calls this.
CREATE FUNCTION {schema}.follow_refuse() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE check_violation USING MESSAGE = format('this graph follows a table, so it refuses %s; write to the table', NEW.op);
END
$$;

-- Both triggers name the key, so dropping it takes them along.
{{- range $i, $t := .Tables}}
CREATE TRIGGER {{$.Trigger}}_rows AFTER INSERT OR DELETE OR UPDATE OF {{list "" .Keys}} ON {{.Name}}
FOR EACH ROW EXECUTE FUNCTION {schema}.follow_note({{$i}});
CREATE TRIGGER {{$.Trigger}}_values AFTER UPDATE ON {{.Name}}
FOR EACH ROW WHEN (NOT record_image_eq(ROW({{list "OLD." .Read}}), ROW({{list "NEW." .Read}})))
EXECUTE FUNCTION {schema}.follow_note({{$i}});
ALTER TABLE {{.Name}} ENABLE ALWAYS TRIGGER {{$.Trigger}}_rows, ENABLE ALWAYS TRIGGER {{$.Trigger}}_values;
{{- end}}

SELECT {schema}.follow_start({{.Definition}}, {{.TableLiteral}});
SET LOCAL lock_timeout = 0;

-- name: unfollow
SET LOCAL lock_timeout = '{{.}}';
SELECT {schema}.follow_end();

-- name: follow_enable_always
SET LOCAL lock_timeout = '{{.}}';
SELECT {schema}.follow_enable_always();
