-- Following a table of labels. The queries with {{actions}} are Go templates.

-- name: follow_label_ddl
-- Run this in one transaction, after 'rrwd migrate'. The next update loads the labels.
SELECT {schema}.follow_label_check({{.Definition}}, {{.Replace}});
-- This waits for a vacuum without holding up writers. The locks after it do, so they give up soon.
LOCK TABLE {{.Table}} IN SHARE UPDATE EXCLUSIVE MODE;
SET LOCAL lock_timeout = '{{.LockTimeout}}';
SELECT {schema}.follow_label_end();

CREATE VIEW {schema}.follow_label_rows AS
SELECT
    {{.Key.Name}}::{{.Key.Type}} AS key,
    {{.Key.Name}}::text COLLATE "default" AS vertex,
    CASE WHEN octet_length({{.Label.Name}}::text) <= 1024 THEN {{.Label.Name}}::text ELSE left({{.Label.Name}}::text, 256) END COLLATE "default" AS label
FROM {{.Table}}
WHERE octet_length({{.Key.Name}}::text) BETWEEN 1 AND 1024 AND octet_length({{.Label.Name}}::text) > 0;

{{template "keyed triggers" .}}

SELECT {schema}.follow_label_start({{.Definition}}, {{literal .Table}});
SET LOCAL lock_timeout = 0;

-- name: follow_label_state
SELECT definition, followed::text, marks, EXISTS (SELECT FROM {schema}.follow_label_notes) FROM {schema}.follow_label_state;

-- name: follow_label_load
-- The notes go first, so that every write is among the rows that are read, or is still noted, or both.
DELETE FROM {schema}.follow_label_notes;
WITH wanted AS MATERIALIZED (
    SELECT vertex, r.label FROM {schema}.follow_label_rows AS r FULL JOIN {schema}.vertex_labels AS stored USING (vertex)
    WHERE r.label IS DISTINCT FROM stored.label
){{template "store labels"}};

-- name: follow_label_take
-- Keys are matched by value, for the index, and by text, since 1.0 = 1.00.
WITH notes AS (
    DELETE FROM {schema}.follow_label_notes RETURNING key
), wanted AS MATERIALIZED (
    SELECT DISTINCT notes.key::text AS vertex, r.label
    FROM notes LEFT JOIN {schema}.follow_label_rows AS r ON r.key = notes.key AND r.vertex = notes.key::text
){{template "store labels"}};

-- name: follow_label_differences
SELECT count(*) FROM {schema}.follow_label_rows AS r FULL JOIN {schema}.vertex_labels AS stored USING (vertex)
WHERE r.label IS DISTINCT FROM stored.label
    AND NOT EXISTS (SELECT FROM {schema}.follow_label_notes AS note WHERE note.key::text = vertex);

-- name: follow_label_count
SELECT count(*) FROM {schema}.vertex_labels;
