-- The queries of the feed of alerts.

-- name: start_alerts
-- It also drops the alerts that were raised before $1, so that a quiet update costs one statement.
WITH dropped AS (DELETE FROM {schema}.alert_log WHERE raised_at < $1)
SELECT memory, tags_seen, tags_next, tags_waiting FROM {schema}.alert_state;

-- name: read_covered
SELECT covered FROM {schema}.alert_state;

-- name: save_alert_state
-- $5 is NULL if the update has not read the covered authors.
UPDATE {schema}.alert_state SET memory = $1::text::jsonb, tags_seen = $2, tags_next = $3, tags_waiting = $4, covered = coalesce($5, covered);

-- name: add_alert
-- Updates take turns, so ids commit in order. Unlike a sequence, a counter leaves no gap after a rollback.
WITH counted AS (UPDATE {schema}.alert_state SET last_alert = last_alert + 1 RETURNING last_alert)
INSERT INTO {schema}.alert_log (id, at, kind, terms, size, baseline, total, crowd, message_ids, authors)
VALUES ((SELECT last_alert FROM counted), $1, $2, $3, $4, $5, $6, $7, $8, $9);

-- name: announce_alerts
SELECT pg_notify('rrwd_alerts', json_build_object('schema', $1::text, 'alert_id', last_alert)::text) FROM {schema}.alert_state;

-- name: name_alerted_crowd
UPDATE {schema}.alert_log SET crowd = $1 WHERE crowd IS NULL AND kind IN ('new_crowd', 'growing_crowd') AND at = $2 AND terms = $3;

-- name: erase_from_alerts
-- An empty id stands for all messages of its author. Under OR, each subquery is a hash lookup.
WITH gone AS (
    SELECT * FROM unnest($1::bigint[], $2::text[]) AS gone (author, message_id)
), covered AS (
    UPDATE {schema}.alert_state SET covered = ARRAY(SELECT unnest(covered) EXCEPT SELECT author FROM gone WHERE message_id = '')
    WHERE '' = ANY ($2)
)
UPDATE {schema}.alert_log SET (message_ids, authors) = (
    SELECT coalesce(array_agg(message_id), '{}'), coalesce(array_agg(author), '{}')
    FROM unnest(message_ids, authors) AS example (message_id, author)
    WHERE NOT ((author, message_id) IN (TABLE gone) OR (author, '') IN (TABLE gone))
)
WHERE authors && $1;

-- name: erase_alert_posts
WITH gone AS (SELECT * FROM unnest($1::bigint[], $2::text[]))
DELETE FROM {schema}.alert_posts WHERE (author, message_id) IN (TABLE gone) OR (author, '') IN (TABLE gone);

-- name: erase_alert_terms
-- It looks terms up as erase_terms does.
WITH gone AS MATERIALIZED (
    SELECT jsonb_object_agg(term, since ORDER BY since DESC) AS since_by_term FROM unnest($1::text[], $2::timestamptz[]) AS gone (term, since)
), lost AS (
    SELECT id, array_agg(term) AS terms
    FROM {schema}.alert_log AS alert, unnest(terms) AS shown (term)
    WHERE at >= ((SELECT since_by_term FROM gone) ->> term)::timestamptz
        OR EXISTS (SELECT FROM {schema}.crowd_lives WHERE crowd = alert.crowd AND size = 0 AND terms = '')
    GROUP BY id
), erased AS (
    UPDATE {schema}.alert_log AS alert SET terms = ARRAY(SELECT term FROM unnest(alert.terms) AS term WHERE term <> ALL (lost.terms))
    FROM lost WHERE alert.id = lost.id
)
SELECT DISTINCT unnest(terms) FROM lost;

-- name: prune_alert_posts
DELETE FROM {schema}.alert_posts WHERE at <= $1;

-- name: newest_alert_posts
SELECT at, author, message_id, tags FROM {schema}.alert_posts WHERE at > $1 ORDER BY at DESC LIMIT $2;

-- name: newest_alert_baskets
SELECT vertex, data FROM {schema}.packed_baskets WHERE {schema}.int8_at(data, 0, 8) > $1
ORDER BY {schema}.int8_at(data, 0, 8) DESC, vertex DESC LIMIT $2;

-- name: clear_alerts
-- The count of ids goes on, so that cursors stay valid. $1 lists the kinds that go, and $2 names their part of the memory.
WITH posts AS (DELETE FROM {schema}.alert_posts), alerts AS (DELETE FROM {schema}.alert_log WHERE kind = ANY ($1))
UPDATE {schema}.alert_state SET memory = memory - $2::text, covered = CASE WHEN $2 <> 'stories' THEN covered END,
    tags_seen = NULL, tags_waiting = false;

-- name: last_alert
SELECT alert_id FROM {schema}.alert_status;

-- name: alerts_between
SELECT alert_id, at, raised_at, kind, terms, size, baseline, total, coalesce(crowd, 0), message_ids
FROM {schema}.alerts WHERE alert_id > $1 AND alert_id <= $2 ORDER BY alert_id LIMIT $3;

-- name: subscribe_to_alerts
INSERT INTO {schema}.alert_subscribers SELECT $1, last_alert FROM {schema}.alert_state
ON CONFLICT (name) DO UPDATE SET name = excluded.name RETURNING delivered;

-- name: acknowledge_alerts
INSERT INTO {schema}.alert_subscribers AS subscriber VALUES ($1, $2)
ON CONFLICT (name) DO UPDATE SET delivered = greatest(subscriber.delivered, excluded.delivered);
