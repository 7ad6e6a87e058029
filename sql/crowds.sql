-- The queries of crowd discovery in an update.

-- name: take_messages
-- It also reads the state, so that an update without messages costs one statement.
-- While a table of messages is followed, it takes only the changes that follow_message_take has given a weight.
WITH taken AS (
    DELETE FROM {schema}.delta
    WHERE {schema}.change_kind(op) = 'messages' AND (weight IS NOT NULL OR NOT EXISTS (SELECT FROM {schema}.follow_message_state))
    RETURNING *, at > queued_at - $3::interval AS live
), kept AS (
    INSERT INTO {schema}.crowd_inbox (op, author, id, at, body)
    SELECT op, source, coalesce(target, ''), coalesce(at, $1), coalesce(left(body, $2), '') FROM taken ORDER BY taken.id
    RETURNING position, op
)
SELECT arrived.*, EXISTS (SELECT FROM {schema}.crowd_inbox), previewed_at, preview_pause,
    clock, last_crowd, shape, idle
FROM {schema}.crowd_state, (
    SELECT count(*), count(*) FILTER (WHERE op <> 'add_message'), coalesce(min(position), 0),
        (SELECT max(at) FROM taken WHERE NOT live), (SELECT max(at) FROM taken WHERE live)
    FROM kept
) AS arrived;

-- name: read_inbox
SELECT position, op, author, id, at, body FROM {schema}.crowd_inbox WHERE position >= $1 ORDER BY position LIMIT $2;

-- name: empty_inbox
DELETE FROM {schema}.crowd_inbox;

-- name: crowd_clock
SELECT clock FROM {schema}.crowd_state WHERE clock IS NOT NULL;

-- name: read_active_messages
SELECT author, id, at, terms, body FROM {schema}.active_messages;

-- name: drop_active_messages
DELETE FROM {schema}.active_messages WHERE at < $1 OR author IN (SELECT unnest($2::text[]));

-- name: drop_texts
WITH active AS (UPDATE {schema}.active_messages SET body = '' WHERE body <> '')
UPDATE {schema}.crowd_examples SET body = '' WHERE body <> '';

-- name: read_mutes
SELECT author FROM {schema}.crowd_mutes;

-- name: save_mutes
WITH unmuted AS (DELETE FROM {schema}.crowd_mutes WHERE author = ANY ($2))
INSERT INTO {schema}.crowd_mutes SELECT unnest($1::text[]) ON CONFLICT DO NOTHING;

-- name: save_crowd_head
UPDATE {schema}.crowd_state SET clock = $1, last_crowd = $2, shape = $3, idle = $4;

-- name: last_crowds
SELECT crowds FROM {schema}.packed_snapshots ORDER BY at DESC LIMIT 1;

-- name: open_stays
WITH last AS (SELECT max(at) AS at FROM {schema}.packed_snapshots)
SELECT author, crowd, message_id, since FROM {schema}.crowd_stays
WHERE since > (SELECT at - interval '24 hours' FROM last) AND until > (SELECT at FROM last);

-- name: end_stays
UPDATE {schema}.crowd_stays AS stay SET until = ended.until
FROM unnest($1::text[], $2::timestamptz[], $3::timestamptz[]) AS ended (author, since, until)
WHERE stay.author = ended.author AND stay.since = ended.since;

-- name: save_lives
-- It drops the examples of the crowds that have been at their largest, and returns those crowds.
WITH saved AS (
    INSERT INTO {schema}.crowd_lives AS life
    SELECT * FROM unnest($1::bigint[], $2::timestamptz[], $3::timestamptz[], $4::integer[], $5::integer[], $6::text[], $7::integer[])
    ON CONFLICT (crowd) DO UPDATE
    SET (last_seen, size, peak_size, terms, texts) =
        (excluded.last_seen, excluded.size, greatest(life.peak_size, excluded.peak_size), excluded.terms, excluded.texts)
    RETURNING crowd, peak_size
), peaked AS (
    SELECT * FROM saved INTERSECT SELECT * FROM unnest($1::bigint[], $5::integer[])
), dropped AS (
    DELETE FROM {schema}.crowd_examples WHERE crowd = ANY (ARRAY(SELECT crowd FROM peaked))
)
SELECT crowd FROM peaked;

-- name: start_preview
WITH dropped AS (DELETE FROM {schema}.packed_preview), examples AS (DELETE FROM {schema}.crowd_examples WHERE crowd IS NULL)
UPDATE {schema}.crowd_state SET preview_of = $1, active = $2, previewed_at = $3, preview_pause = $4;

-- name: prune_snapshots
-- The last snapshot stays, since the next one takes its ids from it.
WITH dropped AS (
    DELETE FROM {schema}.packed_snapshots WHERE at < least($1, (SELECT max(at) FROM {schema}.packed_snapshots)) RETURNING at, crowds
), events AS (
    DELETE FROM {schema}.crowd_log WHERE at <= (SELECT max(at) FROM dropped)
), stays AS (
    DELETE FROM {schema}.crowd_stays WHERE since <= (SELECT max(at) FROM dropped)
        AND until <= (SELECT min(at) FROM {schema}.packed_snapshots WHERE at > (SELECT max(at) FROM dropped))
), lives AS (
    DELETE FROM {schema}.crowd_lives
    WHERE crowd = ANY (ARRAY(SELECT DISTINCT unnest(crowds) FROM dropped)) AND last_seen <= (SELECT max(at) FROM dropped)
    RETURNING crowd
)
DELETE FROM {schema}.crowd_examples WHERE crowd = ANY (ARRAY(SELECT crowd FROM lives));

-- name: count_snapshots_between
SELECT count(*) FROM {schema}.packed_snapshots WHERE at >= $1 AND at < least($2, (SELECT max(at) FROM {schema}.packed_snapshots));

-- name: clear_crowds
-- The count of ids goes on, so that none is used twice.
DELETE FROM {schema}.delta WHERE {schema}.change_kind(op) = 'messages';
DELETE FROM {schema}.crowd_inbox;
DELETE FROM {schema}.active_messages;
DELETE FROM {schema}.crowd_stays;
DELETE FROM {schema}.crowd_examples;
DELETE FROM {schema}.packed_snapshots;
DELETE FROM {schema}.crowd_lives;
DELETE FROM {schema}.crowd_log;
DELETE FROM {schema}.packed_preview;
UPDATE {schema}.crowd_state SET clock = NULL, shape = '', idle = true, preview_of = NULL, previewed_at = NULL, active = 0;
