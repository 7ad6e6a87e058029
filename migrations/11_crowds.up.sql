-- Crowd discovery: its private tables, the functions that queue messages, and the public views.

CREATE TABLE crowd_state (
    only_row     boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    clock        timestamptz,
    last_crowd   bigint NOT NULL DEFAULT 0,
    shape        text NOT NULL DEFAULT '', -- of the settings that the stored vectors follow
    idle         boolean NOT NULL DEFAULT true, -- no snapshot will fall due
    data         bytea,
    preview_of   timestamptz, -- by the schema's clock
    previewed_at timestamptz, -- by the server's
    active       integer NOT NULL DEFAULT 0
);
INSERT INTO crowd_state DEFAULT VALUES;

-- Messages that updates have taken from the queue. They wait here, and no profile is read or written,
-- until a snapshot or a preview needs them.
CREATE TABLE crowd_inbox (
    position bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    removal  boolean NOT NULL, -- of the author; no message
    author   text NOT NULL,
    id       text NOT NULL,
    at       timestamptz NOT NULL,
    body     text NOT NULL
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 5000);

CREATE TABLE crowd_authors (key text COLLATE "C" PRIMARY KEY, data bytea NOT NULL) WITH (toast_tuple_target = 8160);
ALTER TABLE crowd_authors ALTER data SET STORAGE EXTERNAL;
CREATE TABLE crowd_terms (key text COLLATE "C" PRIMARY KEY, data bytea NOT NULL);

CREATE TABLE packed_snapshots (
    at            timestamptz PRIMARY KEY,
    active        integer NOT NULL,
    -- An element for each crowd; its terms are joined by spaces.
    crowds        bigint[] NOT NULL,
    terms         text[] NOT NULL,
    -- An element for each member. An erasure can leave a crowd with one, which the views hide.
    member_crowds bigint[] NOT NULL,
    authors       text[] NOT NULL,
    message_ids   text[] NOT NULL -- '' if there is none; it stops after the last one that there is
);

CREATE TABLE crowd_lives (
    crowd      bigint PRIMARY KEY,
    first_seen timestamptz NOT NULL,
    last_seen  timestamptz NOT NULL,
    size       integer NOT NULL,
    peak_size  integer NOT NULL,
    terms      text NOT NULL
);

CREATE TABLE crowd_log (
    at    timestamptz NOT NULL,
    crowd bigint NOT NULL,
    other bigint,
    event text NOT NULL,
    PRIMARY KEY (at, crowd)
);

CREATE TABLE packed_preview (
    number      integer PRIMARY KEY,
    crowd       bigint,
    terms       text[] NOT NULL,
    authors     text[] NOT NULL,
    message_ids text[] NOT NULL
);

DO $$
DECLARE
    key_type text;
BEGIN
    FOREACH key_type IN ARRAY '{text,bigint}'::text[] LOOP
        EXECUTE format($ddl$
            CREATE FUNCTION add_message(author %1$s, body text, at timestamptz DEFAULT now(), id anycompatible DEFAULT NULL::text)
            RETURNS void LANGUAGE sql AS %2$L;
            COMMENT ON FUNCTION add_message(%1$s, text, timestamptz, anycompatible) IS
                'Queues a message for crowd discovery. With an id, of any type, a resend changes nothing.';

            CREATE FUNCTION remove_author(author %1$s) RETURNS void LANGUAGE sql RETURN enqueue('remove_author', author::text);
            COMMENT ON FUNCTION remove_author(%1$s) IS 'Queues erasing an author''s profile, and the author from every snapshot.'
        $ddl$, key_type, format($body$SELECT %I.enqueue('add_message', author::text, id::text, NULL, NULL, at, body)$body$, current_schema()));
    END LOOP;
END
$$;

CREATE VIEW crowds AS
SELECT crowd, first_seen, last_seen, size, peak_size, string_to_array(terms, ' ') AS terms FROM crowd_lives;
COMMENT ON VIEW crowds IS 'Every crowd that a snapshot has named. Its size and terms are those at last_seen.';

CREATE VIEW crowd_snapshots AS
SELECT at AS snapshot_at, active FROM packed_snapshots;
COMMENT ON VIEW crowd_snapshots IS 'Every snapshot, with the number of authors who were active, in a crowd or not.';

CREATE VIEW crowd_members AS
SELECT packed.at AS snapshot_at, member.crowd, member.author, nullif(member.message_id, '') AS message_id
FROM packed_snapshots AS packed
CROSS JOIN LATERAL (
    SELECT *, count(*) OVER (PARTITION BY crowd) AS size
    FROM unnest(packed.member_crowds, packed.authors, packed.message_ids) AS member (crowd, author, message_id)
) AS member
WHERE member.size > 1;
COMMENT ON VIEW crowd_members IS 'The members of each crowd at each snapshot, with the id of the latest message of each.';

CREATE VIEW crowd_history AS
SELECT packed.at AS snapshot_at, c.crowd, c.size, string_to_array(c.terms, ' ') AS terms
FROM packed_snapshots AS packed
CROSS JOIN LATERAL (
    SELECT crowd, count(*)::integer - 1 AS size, max(terms) AS terms
    FROM unnest(packed.crowds || packed.member_crowds, packed.terms) AS element (crowd, terms)
    GROUP BY crowd
) AS c
WHERE c.size > 1;
COMMENT ON VIEW crowd_history IS 'The size and terms of each crowd at each snapshot.';

CREATE VIEW crowd_events AS
SELECT at AS snapshot_at, crowd, event, other FROM crowd_log;
COMMENT ON VIEW crowd_events IS 'How each crowd began (born, or split from other) and stopped (ended, or merged into other).';

CREATE VIEW current_crowds AS
SELECT member.author, packed.crowd, packed.number, packed.size, packed.terms,
    nullif(member.message_id, '') AS message_id, (SELECT preview_of FROM crowd_state) AS as_of
-- OFFSET keeps the arrays from being read again for each member.
FROM (SELECT *, cardinality(authors) AS size FROM packed_preview OFFSET 0) AS packed
CROSS JOIN LATERAL unnest(packed.authors, packed.message_ids) AS member (author, message_id);
COMMENT ON VIEW current_crowds IS
    'A preview of the present. Crowd is NULL until a snapshot names it; number, from 1 for the largest, tells crowds apart until the next preview.';

CREATE VIEW crowd_status AS
SELECT preview_of AS as_of, active, (SELECT count(*) FROM crowd_inbox) AS waiting FROM crowd_state;
COMMENT ON VIEW crowd_status IS 'One row: the time of the preview, the authors who were active then, and the messages that wait for the next one.';
