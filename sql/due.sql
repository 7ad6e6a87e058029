-- An idle updater asks these many times a second. In the first two, one column says that work is due, and
-- the next that some waits for its time.

-- name: state_is_due
SELECT built IS DISTINCT FROM settings
    OR EXISTS (SELECT FROM {schema}.follow_state WHERE marks IS NULL)
    OR EXISTS (SELECT FROM {schema}.follow_label_state WHERE marks IS NULL)
    OR EXISTS (SELECT FROM {schema}.follow_message_state WHERE marks IS NULL)
    OR tags_waiting AND now() >= tags_next,
    tags_waiting,
    (now() - last_update_at BETWEEN -$1::interval AND $1::interval) IS NOT TRUE
FROM {schema}.state, (SELECT tags_waiting, tags_next FROM {schema}.alert_state LIMIT 1) AS alerts;

-- name: queues_have_work
-- With max, a queue's index is read instead of its pages, which are many and empty after a long queue.
SELECT (SELECT max(id) FROM {schema}.delta) IS NOT NULL
    OR EXISTS (SELECT FROM {schema}.follow_notes)
    OR EXISTS (SELECT FROM {schema}.follow_label_notes)
    OR EXISTS (SELECT FROM {schema}.follow_message_notes)
    OR (inbox.last IS NOT NULL AND (SELECT now() >= previewed_at + preview_pause FROM {schema}.crowd_state)) IS TRUE,
    inbox.last IS NOT NULL
FROM (SELECT max(position) AS last FROM {schema}.crowd_inbox) AS inbox;

-- name: beat
UPDATE {schema}.state SET last_update_at = clock_timestamp();

-- name: tickets_drawn
-- Each row that waits for an update has drawn a number from one of these sequences.
SELECT sum(last_value + is_called::integer)::bigint, array_agg(tableoid::bigint) FROM (
    SELECT tableoid, * FROM {schema}.delta_id_seq
    UNION ALL SELECT tableoid, * FROM {schema}.crowd_inbox_position_seq
    UNION ALL SELECT tableoid, * FROM {schema}.follow_notes_ticket_seq
    UNION ALL SELECT tableoid, * FROM {schema}.follow_label_notes_ticket_seq
    UNION ALL SELECT tableoid, * FROM {schema}.follow_message_notes_ticket_seq
) AS sequences;

-- name: ticket_holders
-- A transaction locks a sequence before it draws from it, and keeps the lock until its rows are visible.
SELECT ARRAY(
    SELECT DISTINCT virtualtransaction FROM pg_catalog.pg_locks JOIN pg_catalog.pg_database AS db ON db.oid = database
    WHERE datname = current_database() AND relation::bigint = ANY ($1::bigint[]) AND mode = 'RowExclusiveLock' ORDER BY 1
);
