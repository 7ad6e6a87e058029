-- The queries of crowd discovery in an update.

-- name: take_messages
-- It also reads the state, so that an update without messages costs one statement.
WITH taken AS (
    DELETE FROM {schema}.delta WHERE {schema}.change_kind(op) = 'messages' RETURNING *, at > queued_at - $3::interval AS live
), kept AS (
    INSERT INTO {schema}.crowd_inbox (removal, author, id, at, body)
    SELECT op = 'remove_author', source, coalesce(target, ''), coalesce(at, $1), coalesce(left(body, $2), '') FROM taken ORDER BY taken.id
    RETURNING position, removal
)
SELECT arrived.*, EXISTS (SELECT FROM {schema}.crowd_inbox), previewed_at, preview_pause,
    coalesce(clock, $1), last_crowd, shape, idle, data
FROM {schema}.crowd_state, (
    SELECT count(*), count(*) FILTER (WHERE removal), coalesce(min(position), 0),
        (SELECT max(at) FROM taken WHERE NOT live), (SELECT max(at) FROM taken WHERE live)
    FROM kept
) AS arrived;

-- name: read_inbox
SELECT position, removal, author, id, at, body FROM {schema}.crowd_inbox WHERE position >= $1 ORDER BY position LIMIT $2;

-- name: empty_inbox
DELETE FROM {schema}.crowd_inbox;

-- name: read_crowd_authors
SELECT key, data FROM {schema}.crowd_authors;

-- name: read_crowd_terms
SELECT key, data FROM {schema}.crowd_terms;

-- name: delete_crowd_records
DELETE FROM {schema}.{table} WHERE key = ANY ($1);

-- name: last_members
SELECT unnest(authors), unnest(member_crowds) FROM {schema}.packed_snapshots
WHERE at = (SELECT max(at) FROM {schema}.packed_snapshots);

-- name: save_crowd_head
UPDATE {schema}.crowd_state SET clock = $1, last_crowd = $2, shape = $3, idle = $4, data = $5;

-- name: save_lives
INSERT INTO {schema}.crowd_lives AS life
SELECT * FROM unnest($1::bigint[], $2::timestamptz[], $3::timestamptz[], $4::integer[], $5::integer[], $6::text[])
ON CONFLICT (crowd) DO UPDATE
SET last_seen = excluded.last_seen, size = excluded.size, peak_size = greatest(life.peak_size, excluded.peak_size), terms = excluded.terms;

-- name: start_preview
WITH dropped AS (DELETE FROM {schema}.packed_preview)
UPDATE {schema}.crowd_state SET preview_of = $1, active = $2, previewed_at = $3, preview_pause = $4;

-- name: erase_authors
-- $1 is two objects. They map each author, and each one's mention, to the time of the erasure.
WITH gone AS MATERIALIZED (
    SELECT $1::text::jsonb -> 0 AS names, $1::text::jsonb -> 1 AS mentions
), erased AS (
    UPDATE {schema}.packed_snapshots AS packed SET
        (member_crowds, authors, message_ids) = (
            SELECT coalesce(array_agg(crowd), '{}'), coalesce(array_agg(author), '{}'), coalesce(array_agg(coalesce(id, '')), '{}')
            FROM unnest(member_crowds, authors, message_ids) AS member (crowd, author, id)
            WHERE (packed.at <= to_timestamp((names -> author)::double precision)) IS NOT TRUE
        ),
        terms = ARRAY(
            SELECT array_to_string(ARRAY(
                SELECT term FROM unnest(string_to_array(joined, ' ')) AS term
                WHERE (packed.at <= to_timestamp((mentions -> term)::double precision)) IS NOT TRUE
            ), ' ')
            FROM unnest(terms) AS joined
        )
    FROM gone
    WHERE names ?| authors OR mentions ?| string_to_array(array_to_string(terms, ' '), ' ')
    RETURNING at, crowds, terms, member_crowds
)
UPDATE {schema}.crowd_lives AS life SET size = c.size, terms = c.terms
FROM erased CROSS JOIN LATERAL (
    SELECT crowd, count(*) - 1 AS size, max(terms) AS terms
    FROM unnest(erased.crowds || erased.member_crowds, erased.terms) AS element (crowd, terms)
    GROUP BY crowd
) AS c
WHERE life.crowd = c.crowd AND life.last_seen = erased.at AND (life.size, life.terms) <> (c.size, c.terms);

-- name: prune_snapshots
-- The last snapshot stays, since the next one takes its ids from it.
WITH dropped AS (
    DELETE FROM {schema}.packed_snapshots WHERE at < least($1, (SELECT max(at) FROM {schema}.packed_snapshots)) RETURNING at, crowds
), events AS (
    DELETE FROM {schema}.crowd_log WHERE at <= (SELECT max(at) FROM dropped)
)
DELETE FROM {schema}.crowd_lives
WHERE crowd = ANY (ARRAY(SELECT DISTINCT unnest(crowds) FROM dropped)) AND last_seen <= (SELECT max(at) FROM dropped);

-- name: count_snapshots_between
SELECT count(*) FROM {schema}.packed_snapshots WHERE at >= $1 AND at < least($2, (SELECT max(at) FROM {schema}.packed_snapshots));

-- name: clear_crowds
-- The count of ids goes on, so that none is used twice.
DELETE FROM {schema}.delta WHERE {schema}.change_kind(op) = 'messages';
DELETE FROM {schema}.crowd_inbox;
DELETE FROM {schema}.crowd_authors;
DELETE FROM {schema}.crowd_terms;
DELETE FROM {schema}.packed_snapshots;
DELETE FROM {schema}.crowd_lives;
DELETE FROM {schema}.crowd_log;
DELETE FROM {schema}.packed_preview;
UPDATE {schema}.crowd_state SET clock = NULL, shape = '', idle = true, data = NULL, preview_of = NULL, previewed_at = NULL, active = 0;
