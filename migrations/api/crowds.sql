-- The views of the crowds.

CREATE OR REPLACE VIEW crowds AS
SELECT crowd, first_seen, last_seen, size, peak_size, string_to_array(terms, ' ') AS terms, texts FROM crowd_lives;
COMMENT ON VIEW crowds IS 'Every crowd that a snapshot has named. Its size, terms and texts are those at last_seen.';

CREATE OR REPLACE VIEW crowd_snapshots AS
SELECT at AS snapshot_at, active FROM packed_snapshots;
COMMENT ON VIEW crowd_snapshots IS 'Every snapshot, with the number of authors who were active, in a crowd or not.';

-- Erasing an author can leave a crowd with one member. This view and the next hide such a crowd.
CREATE OR REPLACE VIEW crowd_members AS
SELECT packed.at AS snapshot_at, member.crowd, member.author, nullif(member.message_id, '') AS message_id
FROM packed_snapshots AS packed
CROSS JOIN LATERAL (
    SELECT *, count(*) OVER (PARTITION BY crowd) AS size FROM crowd_stays
    WHERE since > packed.at - interval '24 hours' AND since <= packed.at AND until > packed.at
) AS member
WHERE member.size > 1;
COMMENT ON VIEW crowd_members IS 'The members of each crowd at each snapshot, with the id of the latest message of each.';

CREATE OR REPLACE VIEW crowd_history AS
SELECT packed.at AS snapshot_at, c.crowd, c.size, string_to_array(c.terms, ' ') AS terms, c.texts
FROM packed_snapshots AS packed
CROSS JOIN LATERAL (
    -- Each crowd occurs once with its terms and once for each member, so its size is the count less one.
    SELECT crowd, count(*)::integer - 1 AS size, max(terms) AS terms, max(texts) AS texts
    FROM (
        SELECT * FROM unnest(packed.crowds, packed.terms, packed.texts)
        UNION ALL
        SELECT crowd, NULL, NULL FROM crowd_stays WHERE since > packed.at - interval '24 hours' AND since <= packed.at AND until > packed.at
    ) AS element (crowd, terms, texts)
    GROUP BY crowd
) AS c
WHERE c.size > 1;
COMMENT ON VIEW crowd_history IS 'The size and terms of each crowd at each snapshot, and how many distinct texts its members'' latest messages have.';

CREATE OR REPLACE VIEW crowd_topics AS
SELECT packed.at AS snapshot_at, c.crowd, string_to_array(c.terms, ' ') AS terms, c.texts
FROM packed_snapshots AS packed, unnest(packed.crowds, packed.terms, packed.texts) AS c (crowd, terms, texts);
COMMENT ON VIEW crowd_topics IS 'The terms of each crowd at each snapshot. Unlike crowd_history it counts no members, so it is quick to search.';

CREATE OR REPLACE VIEW crowd_memberships AS
SELECT author, crowd, since AS first_seen, (SELECT max(at) FROM packed_snapshots WHERE at < until AND at < since + interval '24 hours') AS last_seen
FROM crowd_stays;
COMMENT ON VIEW crowd_memberships IS 'Runs of snapshots in which an author was in a crowd. A new one begins with each message, and at least daily.';

CREATE OR REPLACE VIEW crowd_events AS
SELECT at AS snapshot_at, crowd, event, other FROM crowd_log;
COMMENT ON VIEW crowd_events IS 'How each crowd began (born, or split from other) and stopped (ended, or merged into other).';

CREATE OR REPLACE VIEW current_crowds AS
SELECT member.author, packed.crowd, packed.number, packed.size, packed.terms,
    nullif(member.message_id, '') AS message_id, (SELECT preview_of FROM crowd_state) AS as_of, packed.texts
-- OFFSET 0 makes PostgreSQL compute the size once for a crowd, and not again for each member.
FROM (SELECT *, cardinality(authors) AS size FROM packed_preview OFFSET 0) AS packed
CROSS JOIN LATERAL unnest(packed.authors, packed.message_ids) AS member (author, message_id);
COMMENT ON VIEW current_crowds IS
    'A preview of the present. Crowd is NULL until a snapshot names it; number, from 1 for the largest, tells crowds apart until the next preview.';

CREATE OR REPLACE VIEW crowd_messages AS
SELECT crowd, number, rank, author, nullif(message_id, '') AS message_id, at, nullif(body, '') AS text
FROM (
    SELECT living.crowd, number, rank, author, message_id, at, body
    FROM packed_preview AS living JOIN crowd_examples AS e USING (number) WHERE e.crowd IS NULL
    UNION ALL
    SELECT * FROM crowd_examples AS e WHERE crowd IS NOT NULL AND NOT EXISTS (SELECT FROM packed_preview AS living WHERE living.crowd = e.crowd)
) AS example;
COMMENT ON VIEW crowd_messages IS
    'The messages that best represent each crowd: now for one of the preview, which has a number, and otherwise at its largest.';

CREATE OR REPLACE VIEW crowd_status AS
SELECT preview_of AS as_of, active, (SELECT count(*) FROM crowd_inbox) AS waiting FROM crowd_state;
COMMENT ON VIEW crowd_status IS 'One row: the time of the preview, the authors who were active then, and the messages that wait for the next one.';

-- Takes some terms out of a list that is joined by spaces.
CREATE OR REPLACE FUNCTION without_terms(joined text, gone text[]) RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN array_to_string(ARRAY(SELECT term FROM unnest(string_to_array(joined, ' ')) AS term WHERE term <> ALL (gone)), ' ');

-- A row of crowd_messages as the client reads it. Left to itself, JSON would spell the time in the session's zone.
CREATE OR REPLACE FUNCTION message_json(m crowd_messages) RETURNS jsonb LANGUAGE sql STABLE PARALLEL SAFE
RETURN to_jsonb(m) || jsonb_build_object('at', to_char(m.at AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.US"Z"'));
