-- The triggers of a followed table and its parents. This is a Go template, which takes a plan.

-- name: follow_triggers
{{define "triggers" -}}
ALTER TABLE {schema}.{{$.Objects}}_notes ALTER source TYPE {{.Source.KeyType}} USING NULL, ALTER target TYPE {{.Source.KeyType}} USING NULL;

{{if .Links -}}
-- The keys of the rows whose parents are noted. Notes come and go too fast for statistics, so an array hides their number.
CREATE VIEW {schema}.{{$.Objects}}_children AS
{{- range $i, $l := .Links}}{{if $i}}
UNION ALL{{end}}
SELECT {{$.Source.Qualified}}::{{$.Source.KeyType}} AS source, {{if $.Edges}}{{$.Target.Qualified}}{{else}}NULL{{end}}::{{$.Source.KeyType}} AS target
FROM {{$.Main.Name}}{{range .Via}}
JOIN {{.Table.Name}} AS {{.Alias}} ON {{$.On .}}{{end}}
JOIN unnest(ARRAY(SELECT DISTINCT parent_key FROM {schema}.{{$.Objects}}_notes WHERE parent = {{.Table.Number}})) AS rrwd_noted (key)
    ON {{range $j, $pair := .Pairs}}{{if $j}} AND {{end}}{{$.ChildOf $l}}.{{.Child}} = (rrwd_noted.key ->> {{.Place}})::{{.Parent.Type}}{{end}}
WHERE EXISTS (SELECT FROM {schema}.{{$.Objects}}_notes AS note WHERE note.parent = {{.Table.Number}})
{{- end}};

{{end -}}
-- The triggers read a row through these, which go on working when a column is renamed.
CREATE FUNCTION {schema}.{{$.Objects}}_source({{.Main.Name}}) RETURNS {{.Source.KeyType}} LANGUAGE sql IMMUTABLE RETURN ($1).{{.Source.Name}};
{{- if .Edges}}
CREATE FUNCTION {schema}.{{$.Objects}}_target({{.Main.Name}}) RETURNS {{.Source.KeyType}} LANGUAGE sql IMMUTABLE RETURN ($1).{{.Target.Name}};
{{- end}}
{{- range .Parents}}
CREATE FUNCTION {schema}.{{$.Objects}}_parent_key({{.Name}}) RETURNS jsonb LANGUAGE sql STABLE
{{- if not .PlainKeys}} SET DateStyle = ISO SET IntervalStyle = postgres SET extra_float_digits = 1 SET lc_monetary = 'C'{{end}}
RETURN to_jsonb(ARRAY[{{range $i, $key := .Keys}}{{if $i}}, {{end}}($1).{{.}}::text COLLATE "C"{{end}}]);
{{- end}}
{{- if .Main.Partitioned}}
-- The text of this one shows whether the keys still have their names.
CREATE FUNCTION {schema}.{{$.Objects}}_keys({{.Main.Name}}) RETURNS record LANGUAGE sql IMMUTABLE {{.Main.KeysBody}};
{{- end}}

CREATE FUNCTION {schema}.{{$.Objects}}_note() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path = {schema}, pg_temp AS ${{.Trigger}}$
BEGIN
{{- if .Parents}}
    IF TG_ARGV[0] <> '0' THEN
        IF TG_OP = 'UPDATE' AND TG_ARGV[1] = 'rows' THEN
            -- The other trigger fires if a value has changed. A key that is set to itself must not cost a parent's baskets a reading.
        ELSIF to_regproc('{{$.Objects}}_note') IS NULL THEN
            EXECUTE format(
                'INSERT INTO %1$s.{{$.Objects}}_notes (parent, parent_key)
                SELECT $5, %1$s.{{$.Objects}}_parent_key($1) WHERE $3 UNION SELECT $5, %1$s.{{$.Objects}}_parent_key($2) WHERE $4',
                {{template "own schema"}}
            ) USING OLD, NEW, TG_OP <> 'INSERT', TG_OP <> 'DELETE', TG_ARGV[0]::smallint;
        ELSE
            INSERT INTO {{$.Objects}}_notes (parent, parent_key)
            SELECT TG_ARGV[0]::smallint, {{$.Objects}}_parent_key(OLD) WHERE TG_OP <> 'INSERT'
            UNION SELECT TG_ARGV[0]::smallint, {{$.Objects}}_parent_key(NEW) WHERE TG_OP <> 'DELETE';
        END IF;
        RETURN NULL;
    END IF;
{{- end}}
{{- if .Main.Partitioned}}
    -- To pass a partition's row to a function, PostgreSQL converts it, and reads its large values.
    IF pg_get_function_sqlbody(to_regproc('{{$.Objects}}_keys')) = {{literal .Main.KeysBody}} THEN
        IF TG_OP <> 'INSERT' THEN
            INSERT INTO {{$.Objects}}_notes VALUES ({{list "OLD." .Main.QuotedKeys}});
        END IF;
        IF TG_OP <> 'DELETE' THEN
            INSERT INTO {{$.Objects}}_notes VALUES ({{list "NEW." .Main.QuotedKeys}});
        END IF;
        RETURN NULL;
    END IF;
{{- end}}
    -- If the schema was renamed, it is off the search path, and only the trigger leads to it.
    IF to_regproc('{{$.Objects}}_note') IS NULL THEN
        EXECUTE format(
            'INSERT INTO %1$s.{{$.Objects}}_notes
            SELECT %1$s.{{$.Objects}}_source($1){{if .Edges}}, %1$s.{{$.Objects}}_target($1){{end}} WHERE $3 UNION ALL
            SELECT %1$s.{{$.Objects}}_source($2){{if .Edges}}, %1$s.{{$.Objects}}_target($2){{end}} WHERE $4',
            {{template "own schema"}}
        ) USING OLD, NEW, TG_OP <> 'INSERT', TG_OP <> 'DELETE';
        RETURN NULL;
    END IF;
    IF TG_OP <> 'INSERT' THEN
        INSERT INTO {{$.Objects}}_notes VALUES ({{$.Objects}}_source(OLD){{if .Edges}}, {{$.Objects}}_target(OLD){{end}});
    END IF;
    IF TG_OP <> 'DELETE' THEN
        INSERT INTO {{$.Objects}}_notes VALUES ({{$.Objects}}_source(NEW){{if .Edges}}, {{$.Objects}}_target(NEW){{end}});
    END IF;
    RETURN NULL;
END
${{.Trigger}}$;
REVOKE EXECUTE ON FUNCTION {schema}.{{$.Objects}}_note() FROM PUBLIC;

-- Every trigger names the key, so dropping it takes them along.
{{- range .Tables}}
{{- $filtered := and $.Filter (not .Number)}}
{{- if $filtered}}
CREATE TRIGGER {{$.Trigger}}_new_rows AFTER INSERT OR UPDATE OF {{list "" .Keys}} ON {{.Name}}
FOR EACH ROW WHEN ({{$.Filter.On "NEW"}}) EXECUTE FUNCTION {schema}.{{$.Objects}}_note(0, 'rows');
{{- end}}
CREATE TRIGGER {{$.Trigger}}_rows AFTER {{if not $filtered}}INSERT OR {{end}}DELETE OR UPDATE OF {{list "" .Keys}} ON {{.Name}}
{{- /* The copy of a removed author's message outlasts the condition, and has to go with its row. */}}
FOR EACH ROW {{if and $filtered (not $.Text.Name)}}WHEN ({{$.Filter.On "OLD"}}) {{end}}EXECUTE FUNCTION {schema}.{{$.Objects}}_note({{.Number}}, 'rows');
CREATE TRIGGER {{$.Trigger}}_values AFTER UPDATE ON {{.Name}}
FOR EACH ROW WHEN (
    {{- if $filtered}}({{$.Filter.On "OLD"}} OR {{$.Filter.On "NEW"}}) AND {{end -}}
    NOT record_image_eq(ROW({{list "OLD." .Read}}), ROW({{list "NEW." .Read}})))
EXECUTE FUNCTION {schema}.{{$.Objects}}_note({{.Number}}, 'values');
ALTER TABLE {{.Name}} ENABLE ALWAYS TRIGGER {{$.Trigger}}_rows, ENABLE ALWAYS TRIGGER {{$.Trigger}}_values
{{- if $filtered}}, ENABLE ALWAYS TRIGGER {{$.Trigger}}_new_rows{{end}};
{{- end}}
{{- end}}

{{/* The filter comes first, so that a row which no trigger notes is not counted as unusable for an error in the rest. */}}
{{define "condition" -}}
{{with .Filter}}({{.On $.Main.Name}}) IS TRUE AND {{end}}(
    {{or .Where "true"}}
)
{{- end}}
