-- name: update_is_due
-- An idle updater asks this many times a second. With max, the queue's index is read instead of its
-- pages, which are many and empty after a long queue.
SELECT (SELECT max(id) FROM {schema}.delta) IS NOT NULL
    OR EXISTS (SELECT FROM {schema}.follow_notes)
    OR EXISTS (SELECT FROM {schema}.follow_state WHERE marks IS NULL)
    OR EXISTS (SELECT FROM {schema}.follow_label_notes)
    OR EXISTS (SELECT FROM {schema}.follow_label_state WHERE marks IS NULL)
    OR EXISTS (SELECT FROM {schema}.follow_message_notes)
    OR EXISTS (SELECT FROM {schema}.follow_message_state WHERE marks IS NULL)
    OR (SELECT max(position) FROM {schema}.crowd_inbox) IS NOT NULL AND (SELECT now() >= previewed_at + preview_pause FROM {schema}.crowd_state)
    OR (SELECT tags_waiting AND now() >= tags_next FROM {schema}.alert_state)
    OR built IS DISTINCT FROM settings
    OR (now() - last_update_at BETWEEN -$1::interval AND $1::interval) IS NOT TRUE
FROM {schema}.state;
