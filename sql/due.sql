-- name: update_is_due
-- An idle updater asks this many times a second. With max, the queue's index is read instead of its
-- pages, which are many and empty after a long queue. The second column says that work waits for its time.
SELECT (SELECT max(id) FROM {schema}.delta) IS NOT NULL
    OR EXISTS (SELECT FROM {schema}.follow_notes)
    OR EXISTS (SELECT FROM {schema}.follow_state WHERE marks IS NULL)
    OR EXISTS (SELECT FROM {schema}.follow_label_notes)
    OR EXISTS (SELECT FROM {schema}.follow_label_state WHERE marks IS NULL)
    OR EXISTS (SELECT FROM {schema}.follow_message_notes)
    OR EXISTS (SELECT FROM {schema}.follow_message_state WHERE marks IS NULL)
    OR (now() >= timed.next) IS TRUE
    OR built IS DISTINCT FROM settings
    OR (now() - last_update_at BETWEEN -$1::interval AND $1::interval) IS NOT TRUE,
    timed.next IS NOT NULL
FROM {schema}.state, (
    SELECT least(
        (SELECT previewed_at + preview_pause FROM {schema}.crowd_state WHERE (SELECT max(position) FROM {schema}.crowd_inbox) IS NOT NULL),
        (SELECT tags_next FROM {schema}.alert_state WHERE tags_waiting)
    ) AS next OFFSET 0
) AS timed;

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
