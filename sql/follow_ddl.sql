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
FROM {{template "joined" .}}{{if .Where}}
WHERE {{template "condition" .}}{{end}};

{{template "triggers" .}}

-- What was queued by hand would be lost at the next load. follow_start makes the trigger that calls this.
CREATE FUNCTION {schema}.follow_refuse() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE check_violation USING MESSAGE = format('this graph follows a table, so it refuses %s; write to the table', NEW.op);
END
$$;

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
{{- if .Labels}}
SELECT {schema}.follow_label_end();
{{- end}}
{{- if .Messages}}
SELECT {schema}.follow_message_end();
DELETE FROM {schema}.follow_message_copies;
{{- end}}
SET LOCAL lock_timeout = 0;

-- name: follow_enable_always
SET LOCAL lock_timeout = '{{.}}';
SELECT {schema}.follow_enable_always();
