-- Following a table of messages.

-- These two are to a table of messages what follow_state and follow_notes are to one of baskets or edges.
CREATE TABLE follow_message_state (
    only_row   boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    definition jsonb NOT NULL,
    followed   regclass NOT NULL,
    parents    regclass[] NOT NULL,
    marks      text[],
    names      text[] NOT NULL,
    replaces   boolean NOT NULL -- the next load first drops the messages that the schema holds
);
CREATE TABLE follow_message_notes (
    source     text, -- the message's id
    target     text, -- always NULL
    parent     smallint,
    parent_key jsonb,
    noted_at   timestamptz NOT NULL DEFAULT now(),
    id         uuid DEFAULT gen_random_uuid(),
    PRIMARY KEY (noted_at, id)
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 5000);

-- What the last update made of each row of the table. It tells whose message a deleted row was, and whether a row has changed.
CREATE TABLE follow_message_copies (
    id       text COLLATE "C" PRIMARY KEY,
    author   text COLLATE "C", -- NULL if it is invalid, or the author was removed
    digest   bytea,            -- of the author, time and text; or of the id and author, if the author was removed
    unusable boolean NOT NULL,
    due_at   timestamptz       -- when a row that is dated too far ahead becomes usable
);
CREATE INDEX follow_message_copies_author ON follow_message_copies (author);
CREATE INDEX follow_message_copies_unusable ON follow_message_copies (due_at) WHERE unusable;

-- A role that could read what is followed still can.
SELECT copy_grants('follow_state', 'follow_message_state, follow_message_notes, follow_message_copies');
