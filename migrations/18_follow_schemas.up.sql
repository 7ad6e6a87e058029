-- Following the parents of a table, and a table of labels.

-- A note may name a row of a parent table in place of a basket or pair. The parent is that table's number
-- in the triggers, and the key is an array with the text of each column that a foreign key references.
ALTER TABLE follow_notes ADD parent smallint, ADD parent_key jsonb;
ALTER TABLE follow_state ADD parents regclass[] NOT NULL DEFAULT '{}';

-- These are to a table of labels what follow_state and follow_notes are to one of baskets or edges.
CREATE TABLE follow_label_state (
    only_row   boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    definition jsonb NOT NULL,
    followed   regclass NOT NULL,
    marks      text[],
    names      text[] NOT NULL
);
CREATE TABLE follow_label_notes (
    key      text,
    noted_at timestamptz NOT NULL DEFAULT now(),
    id       uuid DEFAULT gen_random_uuid(),
    PRIMARY KEY (noted_at, id)
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 5000);

-- A role that could read what is followed still can.
SELECT copy_grants('follow_state', 'follow_label_state, follow_label_notes');

-- These gain arguments, which have defaults.
DROP FUNCTION follow_start(jsonb, regclass);
DROP FUNCTION IF EXISTS follow_complete_views(), follow_tables();
