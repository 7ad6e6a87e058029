-- The queue, and the public functions that write to it. They run with the caller's rights, so
-- INSERT on delta is all that a writer needs.

CREATE TYPE change AS ENUM (
    'set_edge', 'increment_edge', 'remove_edge', 'add_vertex', 'remove_vertex',
    'add_basket', 'remove_basket', 'add_message', 'remove_author'
);

-- PostgreSQL prepares a table's checks anew for each INSERT, and an expression of PL/pgSQL for each
-- transaction that reaches it. So there is one check, and a change reaches only the tests for its kind.
CREATE FUNCTION check_change(
    op change, source text, target text, weight double precision, items text[], at timestamptz, queued_at timestamptz
) RETURNS boolean LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS $$
DECLARE
    item    text;
    problem text;
BEGIN
    IF (octet_length(source) BETWEEN 1 AND 1024) IS NOT TRUE
        OR coalesce(octet_length(target) NOT BETWEEN 1 AND 1024, op IN ('set_edge', 'increment_edge', 'remove_edge'))
    THEN
        problem := 'a key must have 1 to 1024 bytes';
    ELSIF op = 'set_edge' THEN
        IF (weight >= 0 AND weight < 'Infinity') IS NOT TRUE THEN -- NaN sorts above Infinity
            problem := 'a weight must be a finite number >= 0';
        END IF;
    ELSIF op = 'increment_edge' AND (abs(weight) < 'Infinity') IS NOT TRUE THEN
        problem := 'an amount must be a finite number';
    ELSIF op = 'add_basket' THEN
        problem := CASE
            WHEN (weight BETWEEN 1 AND 1e6 AND weight = trunc(weight)) IS NOT TRUE THEN 'a basket''s weight must be a whole number from 1 to 1000000'
            WHEN items IS NULL OR array_ndims(items) > 1 OR cardinality(items) > 1e6 THEN 'items must be a list of at most 1000000 keys'
        END;
    END IF;
    IF problem IS NULL AND at IS NULL AND items IS NULL THEN
        RETURN true;
    END IF;

    IF NOT isfinite(at) OR at < '0002-01-01 UTC' THEN
        problem := 'a time must be finite and after the year 1';
    ELSIF at - queued_at > '1 day' THEN
        problem := 'a time must not be more than a day ahead';
    END IF;
    FOREACH item IN ARRAY coalesce(items, '{}') LOOP
        IF (octet_length(item) BETWEEN 1 AND 1024) IS NOT TRUE THEN
            problem := format('a key must have 1 to 1024 bytes, but an item is %L', left(item, 60));
        END IF;
    END LOOP;
    IF problem IS NOT NULL THEN
        RAISE check_violation USING MESSAGE = format('%s: %s(%s)', problem, op, concat_ws(', ',
            quote_nullable(left(source, 60)),
            CASE WHEN op::text LIKE '%edge' THEN quote_nullable(left(target, 60)) END,
            CASE WHEN op IN ('set_edge', 'increment_edge') THEN coalesce(weight::text, 'NULL') END));
    END IF;
    RETURN true;
END
$$;

CREATE TABLE delta (
    source    text, -- or the vertex, the basket's id or the author
    target    text, -- or the message's id
    weight    double precision,
    op        change NOT NULL DEFAULT 'set_edge',
    id        bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    queued_at timestamptz NOT NULL DEFAULT now(),
    at        timestamptz, -- of an event; NULL is the schema's clock at the update
    items     text[],
    body      text,
    CONSTRAINT valid_change CHECK (check_change(op, source, target, weight, items, at, queued_at))
-- The queue is mostly dead rows, whatever its size.
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 5000);
COMMENT ON TABLE delta IS
    'Changes that wait for the next update. INSERT or COPY (source, target, weight) to set weights in bulk.';

CREATE TABLE rejected (LIKE delta, reason text NOT NULL);
COMMENT ON TABLE rejected IS 'Changes that an update set aside, with the reason. Delete the rows that you have dealt with.';

-- What feeds the graph, once something has. It is apart from state, which changes with every update,
-- because every writer reads it.
CREATE TABLE feed (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    kind     text NOT NULL,
    refuses  change[] NOT NULL
);
GRANT SELECT ON feed TO PUBLIC;

-- The table that the graph follows, if any.
CREATE TABLE follow_state (
    only_row   boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    definition jsonb NOT NULL,
    followed   regclass NOT NULL,
    marks      text[] -- of its storage, as of the last update; NULL makes the next one load it
);
-- Its baskets or pairs that were written since then. The keys take the type of its columns.
CREATE TABLE follow_notes (source text, target text, noted_at timestamptz NOT NULL DEFAULT now())
WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 5000);
-- Its unusable rows, by basket or pair.
CREATE TABLE follow_skipped (bucket bigint NOT NULL, row_count bigint NOT NULL);
CREATE INDEX follow_skipped_bucket ON follow_skipped (bucket);
-- Otherwise a publication of all tables would forbid deleting from these, which have no key.
ALTER TABLE rejected REPLICA IDENTITY FULL;
ALTER TABLE follow_notes REPLICA IDENTITY FULL;
ALTER TABLE follow_skipped REPLICA IDENTITY FULL;

-- These two are on every writer's path, where setting search_path would cost a tenth of the time.
-- They name the schema instead.
DO $$
BEGIN
    EXECUTE format('CREATE FUNCTION check_feed() RETURNS trigger LANGUAGE plpgsql AS %L', format($body$
        DECLARE
            kind text;
            op   text;
        BEGIN
            SELECT feed.kind, queued.op INTO kind, op FROM %I.feed, queued WHERE queued.op = ANY (feed.refuses) LIMIT 1;
            IF FOUND THEN
                RAISE check_violation USING MESSAGE = format('this graph is fed by %%s, so it refuses %%s', kind, op);
            END IF;
            RETURN NULL;
        END
    $body$, current_schema()));

    EXECUTE format($ddl$
        CREATE FUNCTION enqueue(
            op change, source text, target text DEFAULT NULL, weight double precision DEFAULT NULL,
            items text[] DEFAULT NULL, at timestamptz DEFAULT NULL, body text DEFAULT NULL
        ) RETURNS void LANGUAGE plpgsql AS %L
    $ddl$, format($body$
        BEGIN
            INSERT INTO %I.delta (op, source, target, weight, items, at, body) VALUES (op, source, target, weight, items, at, body);
        END
    $body$, current_schema()));
END
$$;

CREATE TRIGGER check_feed AFTER INSERT ON delta REFERENCING NEW TABLE AS queued
FOR EACH STATEMENT EXECUTE FUNCTION check_feed();

-- Each function exists for text and for bigint keys. The planner inlines them.
DO $$
DECLARE
    f        record;
    key_type text;
BEGIN
    FOREACH key_type IN ARRAY '{text,bigint}'::text[] LOOP
        FOR f IN SELECT name, replace(parameters, 'KEY', key_type) AS parameters, arguments, comment FROM (VALUES
            ('add_vertex', 'vertex KEY', $a$'add_vertex', vertex::text$a$,
                'Queues a new vertex.'),
            ('remove_vertex', 'vertex KEY', $a$'remove_vertex', vertex::text$a$,
                'Queues the removal of a vertex and its edges, and strikes it from baskets.'),
            ('add_edge', 'source KEY, target KEY, weight double precision', $a$'set_edge', source::text, target::text, weight$a$,
                'Queues setting the weight of an edge; the same as update_edge.'),
            ('update_edge', 'source KEY, target KEY, weight double precision', $a$'set_edge', source::text, target::text, weight$a$,
                'Queues setting the weight of an edge, which need not exist yet. Weight 0 means no edge.'),
            ('increment_edge', 'source KEY, target KEY, amount double precision', $a$'increment_edge', source::text, target::text, amount$a$,
                'Queues adding an amount, which may be negative, to the weight of an edge. The weight stops at 0.'),
            ('remove_edge', 'source KEY, target KEY', $a$'remove_edge', source::text, target::text$a$,
                'Queues the removal of an edge. Its vertices stay.')
        ) AS functions (name, parameters, arguments, comment) LOOP
            EXECUTE format('CREATE FUNCTION %I(%s) RETURNS void LANGUAGE sql RETURN enqueue(%s)', f.name, f.parameters, f.arguments);
            EXECUTE format('COMMENT ON FUNCTION %I(%s) IS %L', f.name, f.parameters, f.comment);
        END LOOP;
    END LOOP;
END
$$;
