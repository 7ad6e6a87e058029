-- Following a table of messages. The queries with {{actions}} are Go templates.

-- name: follow_message_ddl
-- Run this in one transaction, after 'rrwd migrate'. The next update loads the messages.
SELECT FROM {schema}.rrwd_version FOR UPDATE;
-- This waits for a vacuum without holding up writers. The locks after it do, so they give up soon.
LOCK TABLE {{range $i, $t := .Tables}}{{if $i}}, {{end}}{{$t.Name}}{{end}} IN SHARE UPDATE EXCLUSIVE MODE;
SET LOCAL lock_timeout = '{{.LockTimeout}}';
SELECT {schema}.follow_message_begin({{.Definition}}, {{literal .Main.Name}}, {{.Replace}});

CREATE VIEW {schema}.follow_message_rows AS
SELECT
    {{.Source.Qualified}}::{{.Source.Type}} AS key,
    {{.Source.Qualified}}::text COLLATE "C" AS id,
    CASE WHEN octet_length({{.Target.Qualified}}::text) BETWEEN 1 AND 1024 THEN {{.Target.Qualified}}::text END COLLATE "C" AS author,
    {{.Text.Qualified}}::text COLLATE "C" AS body,
    CASE WHEN {{.Time.Qualified}} BETWEEN timestamptz '0002-01-01 00:00+00' AND timestamptz '9999-01-01 00:00+00'
        THEN {{.Time.Qualified}}::timestamptz END AS at,
    ({{template "condition" .}}) IS TRUE AS meets
FROM {{template "joined" .}}
WHERE octet_length({{.Source.Qualified}}::text) BETWEEN 1 AND 1024;

{{template "triggers" .}}

-- What was queued by hand would make the crowds differ from the table.
CREATE FUNCTION {schema}.follow_message_refuse() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE check_violation USING MESSAGE = format('this graph follows a table of messages, so it refuses %s; write to the table', NEW.op);
END
$$;
CREATE TRIGGER follow_message_refuse BEFORE INSERT ON {schema}.delta FOR EACH ROW
WHEN (NEW.op IN ('add_message', 'remove_message') AND current_setting('rrwd.following', true) IS DISTINCT FROM 'on')
EXECUTE FUNCTION {schema}.follow_message_refuse();

SELECT {schema}.follow_message_start();
SET LOCAL lock_timeout = 0;

-- name: follow_message_state
SELECT definition, followed::text, marks, replaces, parents <> '{}',
    EXISTS (SELECT FROM {schema}.follow_message_notes)
        OR EXISTS (SELECT FROM {schema}.follow_message_copies WHERE unusable AND due_at <= now())
        OR EXISTS (SELECT FROM {schema}.delta WHERE {schema}.change_kind(op) = 'messages')
FROM {schema}.follow_message_state;

-- name: follow_message_changes
-- The CTE changes has the rows that differ from their copies: among all if Load is set, or else among those of the CTE touched.
-- The CTE removed lists the authors who are being removed. Their rows stay out for as long as they are theirs.
{{$id := "noted_id"}}{{if .Load}}{{$id = "id"}}{{end -}}
compared AS (
    SELECT {{$id}} AS id, r.author, r.at, left(r.body, {{.MaxText}}) AS body, r.id IS NOT NULL AS present,
        CASE WHEN octet_length(r.body) > 0 THEN {{if .Guarded}}{schema}.follow_message_meets(r.key){{else}}r.meets{{end}} ELSE false END AS meets,
        sha256(convert_to(ROW(r.id, r.author)::text, 'UTF8')) AS removal_digest,
        old.id IS NOT NULL AS copied, old.author AS old_author, old.digest AS old_digest, old.unusable AS old_unusable, old.due_at AS old_due_at
{{- if .Load}}
    FROM {schema}.follow_message_rows AS r FULL JOIN {schema}.follow_message_copies AS old USING (id)
{{- else}}
    -- Keys are matched by value, for the index, and by text, since 1.0 = 1.00.
    FROM (SELECT key AS noted_key, id AS noted_id FROM touched) AS t
    LEFT JOIN {schema}.follow_message_rows AS r ON r.key = noted_key AND r.id = noted_id
    LEFT JOIN {schema}.follow_message_copies AS old ON old.id = noted_id
{{- end}}
    OFFSET 0
), judged AS (
    SELECT *, CASE
        WHEN present AND (old_digest = removal_digest OR author IN (TABLE removed)) THEN 'removed'
        WHEN NOT meets THEN 'none'
        WHEN meets AND author IS NOT NULL AND at <= now() + interval '24 hours' THEN 'message'
        ELSE 'unusable'
    END AS kind
    FROM compared
), wanted AS (
    SELECT *, CASE WHEN kind IN ('message', 'unusable') THEN author END AS new_author,
        CASE kind WHEN 'removed' THEN removal_digest WHEN 'message' THEN sha256(convert_to(ROW(author, at, body)::text, 'UTF8')) END AS digest,
        CASE WHEN kind = 'unusable' AND at > now() + interval '24 hours' THEN at - interval '24 hours' END AS due_at
    FROM judged
    OFFSET 0
), changes AS MATERIALIZED (
    SELECT * FROM wanted
    WHERE (kind <> 'none', new_author, digest, due_at) IS DISTINCT FROM (copied, old_author, old_digest, old_due_at){{if .Resend}} OR kind = 'message'{{end}}
)

-- name: follow_message_take
-- One statement consumes the notes and the removals of authors that it sees, and queues what the table holds in that same
-- snapshot. The weight lets take_messages have a change, so a removal that commits later waits for the next update.
WITH notes AS (
    DELETE FROM {schema}.follow_message_notes{{if not .Load}} WHERE parent IS NULL{{end}} RETURNING source
), seen AS (
    UPDATE {schema}.delta SET weight = 0 WHERE {schema}.change_kind(op) = 'messages' RETURNING op, source
), removed AS MATERIALIZED (
    SELECT source COLLATE "C" FROM seen WHERE op = 'remove_author'
), touched AS (
    SELECT DISTINCT ON (2) source AS key, source::text COLLATE "C" AS id
    FROM (
        TABLE notes
        UNION ALL
        SELECT note.source
        FROM (
            SELECT id FROM {schema}.follow_message_copies WHERE unusable AND due_at <= now()
            UNION ALL
            SELECT id FROM {schema}.follow_message_copies WHERE author = ANY (ARRAY(TABLE removed))
        ) AS copy, jsonb_populate_record(NULL::{schema}.follow_message_notes, jsonb_build_object('source', copy.id)) AS note
    ) AS keys
), {{.Changes}}, dropped AS (
    DELETE FROM {schema}.follow_message_copies WHERE id IN (SELECT id FROM changes WHERE kind = 'none')
), stored AS (
    INSERT INTO {schema}.follow_message_copies SELECT id, new_author, digest, kind = 'unusable', due_at FROM changes
    WHERE kind <> 'none'{{if .Resend}} AND (kind <> 'message' OR digest IS DISTINCT FROM old_digest){{end}}
    ON CONFLICT (id) DO UPDATE SET (author, digest, unusable, due_at) = (excluded.author, excluded.digest, excluded.unusable, excluded.due_at)
)
INSERT INTO {schema}.delta (op, source, target, at, body, weight)
SELECT *, 0 FROM (
    SELECT 'remove_message', old_author, id, NULL::timestamptz, NULL FROM changes
    WHERE NOT old_unusable AND old_author IS NOT NULL AND old_author NOT IN (TABLE removed) AND old_digest IS DISTINCT FROM digest
    UNION ALL
    SELECT 'add_message', author, id, at, body FROM changes WHERE kind = 'message'
) AS queued (op, author, id, at, body)
ORDER BY at NULLS FIRST, id;

-- name: follow_message_differences
WITH removed AS (SELECT NULL::text WHERE false), {{.Changes}}
SELECT count(*) FROM (
    SELECT id FROM changes WHERE (old_due_at <= now()) IS NOT TRUE
    EXCEPT SELECT source::text COLLATE "C" FROM {schema}.follow_message_notes
    {{- if .Parents}}
    EXCEPT SELECT source::text COLLATE "C" FROM {schema}.follow_message_children
    {{- end}}
) AS differing;

-- name: follow_message_oldest
SELECT min(at) FROM {schema}.delta WHERE op = 'add_message' HAVING min(at) IS NOT NULL;

-- name: follow_message_forget
-- The rows of removed authors stay out.
DELETE FROM {schema}.follow_message_copies WHERE author IS NOT NULL OR unusable;
UPDATE {schema}.follow_message_state SET marks = NULL, replaces = false;

-- name: follow_message_count
SELECT count(*) FILTER (WHERE author IS NOT NULL AND NOT unusable), count(*) FILTER (WHERE unusable) FROM {schema}.follow_message_copies;
