-- What updates need in order to keep a graph equal to its followed table. api/upgrade.sql does the rest.

-- Whether the graph was loaded from the table that it follows, so that a further load is a reload.
ALTER TABLE state ADD follow_loaded boolean NOT NULL DEFAULT false;
UPDATE state SET follow_loaded = true FROM follow_state WHERE marks IS NOT NULL;

-- Every name that the tables which are read have had. Another table under one has taken their place.
ALTER TABLE follow_state ADD names text[] NOT NULL DEFAULT '{}';

-- A table that is followed already is reloaded once, which mends what earlier updates missed.
UPDATE follow_state SET marks = NULL;
DO $$
BEGIN
    -- A copy may have been swapped in under the name that the table was followed by.
    UPDATE follow_state SET names = names || format('%s.%I',
        coalesce(quote_ident(given[cardinality(given) - 1]), relnamespace::regnamespace::text), given[cardinality(given)])
    FROM pg_class, LATERAL (SELECT parse_ident(definition ->> 'table') FROM follow_state) AS parsed (given)
    WHERE oid = followed;
EXCEPTION WHEN invalid_parameter_value THEN -- the name needs quotes and was given without them
END
$$;

-- Without a key, a subscriber scans a table for each row that is deleted. These keys are random, since
-- a subscriber that takes over has not got the publisher's sequences.
ALTER TABLE follow_notes ADD id uuid DEFAULT gen_random_uuid(), ADD PRIMARY KEY (noted_at, id), REPLICA IDENTITY DEFAULT;
-- A row also names a basket that is to be read again at due_at, or a pair that has usable rows and
-- no edge, whose ends are vertices all the same.
ALTER TABLE follow_skipped ADD source text COLLATE "C", ADD target text COLLATE "C", ADD due_at timestamptz,
    ADD id uuid DEFAULT gen_random_uuid() PRIMARY KEY, REPLICA IDENTITY DEFAULT;
CREATE INDEX follow_skipped_due ON follow_skipped (due_at) WHERE due_at IS NOT NULL;
CREATE INDEX follow_skipped_source ON follow_skipped (source) WHERE target IS NOT NULL;
CREATE INDEX follow_skipped_target ON follow_skipped (target) WHERE target IS NOT NULL;
