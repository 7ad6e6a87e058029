-- Crowds now come from the stored terms of the active messages, and their history is kept by author,
-- so that a message or an author can be taken back by deleting rows.

-- Every snapshot and preview reads all of it, so it has no index.
CREATE TABLE active_messages (
    author text NOT NULL,
    id     text NOT NULL, -- '' if there is none
    at     timestamptz NOT NULL,
    terms  text NOT NULL, -- in order, joined by spaces
    body   text NOT NULL  -- '' without the setting keep_texts
);

-- A run of snapshots in which an author has one crowd and one latest message. It lasts at most 24 hours,
-- so the index on since finds the members of a snapshot.
CREATE TABLE crowd_stays (
    author     text NOT NULL,
    crowd      bigint NOT NULL,
    message_id text NOT NULL,
    since      timestamptz NOT NULL,
    until      timestamptz NOT NULL -- which is not part of it
);

-- The messages that represent a crowd at its largest, or one of the preview.
CREATE TABLE crowd_examples (
    crowd      bigint,  -- NULL for the preview
    number     integer, -- of a crowd of the preview
    rank       integer NOT NULL,
    author     text NOT NULL,
    message_id text NOT NULL,
    at         timestamptz NOT NULL,
    body       text NOT NULL
);
CREATE INDEX crowd_examples_crowd ON crowd_examples (crowd, number);
CREATE INDEX crowd_examples_author ON crowd_examples (author text_pattern_ops);

-- The baskets that were made of messages' hashtags.
CREATE TABLE message_baskets (author text NOT NULL, id text NOT NULL, at timestamptz NOT NULL, basket text NOT NULL, tags text[] NOT NULL);
CREATE INDEX message_baskets_author ON message_baskets (author text_pattern_ops, id text_pattern_ops);

CREATE TABLE crowd_mutes (author text PRIMARY KEY);

ALTER TABLE crowd_inbox ADD op text;
UPDATE crowd_inbox SET op = CASE WHEN removal THEN 'remove_author' ELSE 'add_message' END;
ALTER TABLE crowd_inbox ALTER op SET NOT NULL, DROP removal;

-- Older snapshots did not count distinct texts.
ALTER TABLE packed_snapshots ADD texts integer[];
ALTER TABLE crowd_lives ADD texts integer;
ALTER TABLE packed_preview ADD texts integer;
CREATE INDEX packed_preview_crowd ON packed_preview (crowd);

-- A stay ends where the snapshots of its author, crowd and message have a gap, or a UTC day ends.
INSERT INTO crowd_stays
SELECT author, crowd, message_id, min(at), least(max(next_at), min(at) + interval '24 hours')
FROM (
    SELECT author, crowd, coalesce(id, '') AS message_id, at, next_at, day,
        number - row_number() OVER (PARTITION BY author, crowd, coalesce(id, '') ORDER BY at) AS run
    FROM (
        SELECT *, row_number() OVER (ORDER BY at) AS number, lead(at, 1, 'infinity') OVER (ORDER BY at) AS next_at,
            (at AT TIME ZONE 'UTC')::date AS day
        FROM packed_snapshots
    ) AS packed, unnest(member_crowds, authors, message_ids) AS member (crowd, author, id)
) AS member
GROUP BY author, crowd, message_id, run, day
ORDER BY min(at);
CREATE INDEX crowd_stays_since ON crowd_stays (since);
CREATE INDEX crowd_stays_author ON crowd_stays (author text_pattern_ops, since);

-- These let go of the columns below. They keep their grants and dependents, and api/ fills them in.
CREATE OR REPLACE VIEW crowd_members AS SELECT since AS snapshot_at, crowd, author, message_id FROM crowd_stays;
CREATE OR REPLACE VIEW crowd_history AS SELECT last_seen AS snapshot_at, crowd, size, NULL::text[] AS terms FROM crowd_lives;
UPDATE packed_snapshots SET member_crowds = '{}', authors = '{}', message_ids = '{}'; -- dropping alone would leave the names on disk
ALTER TABLE packed_snapshots DROP member_crowds, DROP authors, DROP message_ids;

-- Each profile becomes one message at its author's last time, with the latest id. The commonest terms come
-- first, and are repeated in proportion. A profile is zigzag varints: six numbers, of which the first is
-- that time, then the id, then a list of terms with the bits of their float counts.
CREATE FUNCTION next_varint(data bytea, INOUT at integer, OUT value bigint) LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    shift integer := 0;
BEGIN
    value := 0;
    LOOP
        value := value | ((get_byte(data, at) & 127)::bigint << shift);
        at := at + 1;
        shift := shift + 7;
        EXIT WHEN get_byte(data, at - 1) < 128;
    END LOOP;
    value := (value >> 1) # -(value & 1);
END
$$;

DO $$
DECLARE
    profile record;
    next    record;
    last_at bigint;
    id      text;
    terms   text[];
    counts  double precision[];
BEGIN
    FOR profile IN SELECT key, data || '' AS data FROM crowd_authors LOOP
        next := next_varint(profile.data, 0);
        last_at := next.value;
        FOR skipped IN 1 .. 6 LOOP
            next := next_varint(profile.data, next.at);
        END LOOP;
        id := convert_from(substr(profile.data, next.at + 1, next.value::integer), 'UTF8');
        next := next_varint(profile.data, next.at + next.value::integer);
        terms := '{}';
        counts := '{}';
        FOR i IN 1 .. next.value LOOP
            next := next_varint(profile.data, next.at);
            terms[i] := convert_from(substr(profile.data, next.at + 1, next.value::integer), 'UTF8');
            next := next_varint(profile.data, next.at + next.value::integer);
            counts[i] := (1 + (next.value & 8388607) / 8388608.0::double precision) * 2::double precision ^ ((next.value >> 23) - 127);
        END LOOP;
        INSERT INTO active_messages
        SELECT profile.key, id, to_timestamp(last_at / 1000000) + last_at % 1000000 * interval '1 microsecond',
            coalesce(rtrim(string_agg(repeat(term || ' ', ceil(3 * count / most)::integer), '' ORDER BY count DESC, term)), ''), ''
        FROM (
            SELECT term, sum(count) AS count, max(sum(count)) OVER () AS most FROM unnest(terms, counts) AS entry (term, count)
            WHERE term <> '@' || lower(profile.key) GROUP BY term
        ) AS summed;
    END LOOP;
END
$$;
DROP FUNCTION next_varint;

-- A role that could read the crowds can read what is new. A view keeps its grants when api/ replaces it.
CREATE VIEW crowd_messages AS SELECT crowd FROM crowd_examples;
CREATE VIEW muted_authors AS SELECT author FROM crowd_mutes;
SELECT copy_grants('crowd_members', 'crowd_messages, muted_authors');
SELECT copy_grants('crowd_authors', 'active_messages, crowd_mutes, crowd_stays');

DROP TABLE crowd_authors, crowd_terms;
UPDATE crowd_state SET clock = NULL WHERE data IS NULL;
ALTER TABLE crowd_state DROP data;
