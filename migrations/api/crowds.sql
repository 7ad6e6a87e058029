-- Crowd discovery: the functions that queue messages, and the views of the crowds.

-- The id is polymorphic, so the body must be a string, which has to name the schema.
CREATE OR REPLACE FUNCTION add_message(author text, body text, at timestamptz DEFAULT now(), id anycompatible DEFAULT NULL::text)
RETURNS void LANGUAGE sql AS $$SELECT {schema}.enqueue('add_message', author::text, id::text, NULL, NULL, at, body)$$;
COMMENT ON FUNCTION add_message(text, text, timestamptz, anycompatible) IS
    'Queues a message for crowd discovery. With an id, of any type, a resend changes nothing.';

CREATE OR REPLACE FUNCTION add_message(author bigint, body text, at timestamptz DEFAULT now(), id anycompatible DEFAULT NULL::text)
RETURNS void LANGUAGE sql AS $$SELECT {schema}.enqueue('add_message', author::text, id::text, NULL, NULL, at, body)$$;
COMMENT ON FUNCTION add_message(bigint, text, timestamptz, anycompatible) IS
    'Queues a message for crowd discovery. With an id, of any type, a resend changes nothing.';

CREATE OR REPLACE FUNCTION remove_author(author text) RETURNS void
LANGUAGE sql RETURN enqueue('remove_author', author::text);
COMMENT ON FUNCTION remove_author(text) IS
    'Queues erasing an author''s profile, and the author from every snapshot.';

CREATE OR REPLACE FUNCTION remove_author(author bigint) RETURNS void
LANGUAGE sql RETURN enqueue('remove_author', author::text);
COMMENT ON FUNCTION remove_author(bigint) IS
    'Queues erasing an author''s profile, and the author from every snapshot.';

CREATE OR REPLACE VIEW crowds AS
SELECT crowd, first_seen, last_seen, size, peak_size, string_to_array(terms, ' ') AS terms FROM crowd_lives;
COMMENT ON VIEW crowds IS 'Every crowd that a snapshot has named. Its size and terms are those at last_seen.';

CREATE OR REPLACE VIEW crowd_snapshots AS
SELECT at AS snapshot_at, active FROM packed_snapshots;
COMMENT ON VIEW crowd_snapshots IS 'Every snapshot, with the number of authors who were active, in a crowd or not.';

-- Erasing an author can leave a crowd with one member. This view and the next hide such a crowd.
CREATE OR REPLACE VIEW crowd_members AS
SELECT packed.at AS snapshot_at, member.crowd, member.author, nullif(member.message_id, '') AS message_id
FROM packed_snapshots AS packed
CROSS JOIN LATERAL (
    SELECT *, count(*) OVER (PARTITION BY crowd) AS size
    FROM unnest(packed.member_crowds, packed.authors, packed.message_ids) AS member (crowd, author, message_id)
) AS member
WHERE member.size > 1;
COMMENT ON VIEW crowd_members IS 'The members of each crowd at each snapshot, with the id of the latest message of each.';

CREATE OR REPLACE VIEW crowd_history AS
SELECT packed.at AS snapshot_at, c.crowd, c.size, string_to_array(c.terms, ' ') AS terms
FROM packed_snapshots AS packed
CROSS JOIN LATERAL (
    -- Each crowd occurs once with its terms and once for each member, so its size is the count less one.
    SELECT crowd, count(*)::integer - 1 AS size, max(terms) AS terms
    FROM unnest(packed.crowds || packed.member_crowds, packed.terms) AS element (crowd, terms)
    GROUP BY crowd
) AS c
WHERE c.size > 1;
COMMENT ON VIEW crowd_history IS 'The size and terms of each crowd at each snapshot.';

CREATE OR REPLACE VIEW crowd_events AS
SELECT at AS snapshot_at, crowd, event, other FROM crowd_log;
COMMENT ON VIEW crowd_events IS 'How each crowd began (born, or split from other) and stopped (ended, or merged into other).';

CREATE OR REPLACE VIEW current_crowds AS
SELECT member.author, packed.crowd, packed.number, packed.size, packed.terms,
    nullif(member.message_id, '') AS message_id, (SELECT preview_of FROM crowd_state) AS as_of
-- OFFSET 0 makes PostgreSQL compute the size once for a crowd, and not again for each member.
FROM (SELECT *, cardinality(authors) AS size FROM packed_preview OFFSET 0) AS packed
CROSS JOIN LATERAL unnest(packed.authors, packed.message_ids) AS member (author, message_id);
COMMENT ON VIEW current_crowds IS
    'A preview of the present. Crowd is NULL until a snapshot names it; number, from 1 for the largest, tells crowds apart until the next preview.';

CREATE OR REPLACE VIEW crowd_status AS
SELECT preview_of AS as_of, active, (SELECT count(*) FROM crowd_inbox) AS waiting FROM crowd_state;
COMMENT ON VIEW crowd_status IS 'One row: the time of the preview, the authors who were active then, and the messages that wait for the next one.';
