-- The queue, and the public functions that write to it. They run with the caller's rights, so
-- INSERT on delta is all that a writer needs.

CREATE TYPE change AS ENUM ('set_edge', 'increment_edge', 'remove_edge', 'add_vertex', 'remove_vertex');

-- One call keeps the constraint small: PostgreSQL prepares a table's checks anew for each INSERT.
CREATE FUNCTION check_change(op change, source text, target text, weight double precision) RETURNS boolean
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS $$
DECLARE
    problem CONSTANT text := CASE
        WHEN (octet_length(source) BETWEEN 1 AND 1024) IS NOT TRUE THEN 'a key must have 1 to 1024 bytes'
        WHEN op IN ('add_vertex', 'remove_vertex') THEN NULL
        WHEN (octet_length(target) BETWEEN 1 AND 1024) IS NOT TRUE THEN 'a key must have 1 to 1024 bytes'
        WHEN op = 'remove_edge' THEN NULL
        -- NaN sorts above Infinity.
        WHEN op = 'increment_edge' THEN
            CASE WHEN (abs(weight) < 'Infinity') IS NOT TRUE THEN 'an amount must be a finite number' END
        WHEN (weight >= 0 AND weight < 'Infinity') IS NOT TRUE THEN 'a weight must be a finite number >= 0'
    END;
BEGIN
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
    source    text,
    target    text,
    weight    double precision,
    op        change NOT NULL DEFAULT 'set_edge',
    id        bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    queued_at timestamptz NOT NULL DEFAULT now(),
    CONSTRAINT valid_change CHECK (check_change(op, source, target, weight))
-- The queue is mostly dead rows, whatever its size.
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 5000);
COMMENT ON TABLE delta IS
    'Changes that wait for the next update. INSERT or COPY (source, target, weight) to set weights in bulk.';

CREATE TABLE rejected (
    source      text,
    target      text,
    weight      double precision,
    op          change NOT NULL,
    queued_at   timestamptz NOT NULL,
    reason      text NOT NULL
);
COMMENT ON TABLE rejected IS 'Changes that an update set aside, with the reason. Delete the rows that you have dealt with.';

CREATE FUNCTION enqueue(op change, source text, target text, weight double precision) RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    INSERT INTO delta (op, source, target, weight) VALUES (op, source, target, weight);
END
$$;

-- Each function exists for text and for bigint keys. The planner inlines them.
DO $$
DECLARE
    f        record;
    key_type text;
BEGIN
    FOREACH key_type IN ARRAY '{text,bigint}'::text[] LOOP
        FOR f IN SELECT name, replace(parameters, 'KEY', key_type) AS parameters, arguments, comment FROM (VALUES
            ('add_vertex', 'vertex KEY', $a$'add_vertex', vertex::text, NULL, NULL$a$,
                'Queues a new vertex.'),
            ('remove_vertex', 'vertex KEY', $a$'remove_vertex', vertex::text, NULL, NULL$a$,
                'Queues the removal of a vertex and its edges.'),
            ('add_edge', 'source KEY, target KEY, weight double precision', $a$'set_edge', source::text, target::text, weight$a$,
                'Queues setting the weight of an edge; the same as update_edge.'),
            ('update_edge', 'source KEY, target KEY, weight double precision', $a$'set_edge', source::text, target::text, weight$a$,
                'Queues setting the weight of an edge, which need not exist yet. Weight 0 means no edge.'),
            ('increment_edge', 'source KEY, target KEY, amount double precision', $a$'increment_edge', source::text, target::text, amount$a$,
                'Queues adding an amount, which may be negative, to the weight of an edge. The weight stops at 0.'),
            ('remove_edge', 'source KEY, target KEY', $a$'remove_edge', source::text, target::text, NULL$a$,
                'Queues the removal of an edge. Its vertices stay.')
        ) AS functions (name, parameters, arguments, comment) LOOP
            EXECUTE format('CREATE FUNCTION %I(%s) RETURNS void LANGUAGE sql RETURN enqueue(%s)', f.name, f.parameters, f.arguments);
            EXECUTE format('COMMENT ON FUNCTION %I(%s) IS %L', f.name, f.parameters, f.comment);
        END LOOP;
    END LOOP;
END
$$;
