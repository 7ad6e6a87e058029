-- The way into the queue, which is the table delta. These functions run with the caller's rights, so
-- INSERT on delta is all that a writer needs. Those that every write calls name the schema, because
-- setting search_path would add a tenth to its time.

-- Returns what an op changes, or NULL if there is no such op. A new op is added here.
CREATE OR REPLACE FUNCTION change_kind(op text) RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE op
    WHEN 'set_edge'       THEN 'edges'
    WHEN 'increment_edge' THEN 'edges'
    WHEN 'remove_edge'    THEN 'edges'
    WHEN 'add_basket'     THEN 'baskets'
    WHEN 'remove_basket'  THEN 'baskets'
    WHEN 'add_vertex'     THEN 'vertices'
    WHEN 'remove_vertex'  THEN 'vertices'
    WHEN 'add_message'    THEN 'messages'
    WHEN 'remove_message' THEN 'messages'
    WHEN 'remove_author'  THEN 'messages'
    WHEN 'mute_author'    THEN 'messages'
    WHEN 'unmute_author'  THEN 'messages'
END;

-- Raises an error unless a row of delta is valid. PostgreSQL prepares each CHECK again for every INSERT,
-- but a PL/pgSQL expression only once in a transaction, and only if it is reached. So delta has this
-- one check, and the commonest ops reach the fewest expressions.
CREATE OR REPLACE FUNCTION check_change(
    op text, source text, target text, weight double precision, items text[], at timestamptz, queued_at timestamptz
) RETURNS boolean LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS $$
DECLARE
    item    text;
    problem text;
BEGIN
    IF (octet_length(source) BETWEEN 1 AND 1024) IS NOT TRUE
        OR coalesce(octet_length(target) NOT BETWEEN 1 AND 1024, op IN ('set_edge', 'increment_edge', 'remove_edge', 'remove_message'))
    THEN
        problem := 'a key must have 1 to 1024 bytes';
    ELSIF op = 'set_edge' THEN
        IF (weight >= 0 AND weight < 'Infinity') IS NOT TRUE THEN -- NaN sorts above Infinity.
            problem := 'a weight must be a finite number >= 0';
        END IF;
    ELSIF op = 'increment_edge' THEN
        IF (abs(weight) < 'Infinity') IS NOT TRUE THEN
            problem := 'an amount must be a finite number';
        END IF;
    ELSIF op = 'add_basket' THEN
        problem := CASE
            WHEN (weight BETWEEN 1 AND 1e6 AND weight = trunc(weight)) IS NOT TRUE THEN 'a basket''s weight must be a whole number from 1 to 1000000'
            WHEN items IS NULL OR array_ndims(items) > 1 OR cardinality(items) > 1e6 THEN 'items must be a list of at most 1000000 keys'
        END;
    ELSIF {schema}.change_kind(op) IS NULL THEN
        RAISE check_violation USING MESSAGE = format('unknown op %L; use one such as set_edge, add_basket or add_message', left(op, 60));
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
            CASE WHEN {schema}.change_kind(op) = 'edges' THEN quote_nullable(left(target, 60)) END,
            CASE WHEN op IN ('set_edge', 'increment_edge') THEN coalesce(weight::text, 'NULL') END));
    END IF;
    RETURN true;
END
$$;

-- Adding the check reads the whole queue, so that is done only if it is missing.
DO $$
BEGIN
    IF NOT EXISTS (SELECT FROM pg_constraint WHERE conrelid = 'delta'::regclass AND conname = 'valid_change') THEN
        ALTER TABLE delta ADD CONSTRAINT valid_change CHECK (check_change(op, source, target, weight, items, at, queued_at));
    END IF;
END
$$;

-- A graph is made either of edges or of baskets. This trigger of delta refuses the ops of the other
-- kind, which the table feed lists. The table queued holds the rows that the statement inserted.
CREATE OR REPLACE FUNCTION check_feed() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    kind text;
    op   text;
BEGIN
    SELECT feed.kind, queued.op INTO kind, op FROM {schema}.feed, queued WHERE queued.op = ANY (feed.refuses) LIMIT 1;
    IF FOUND THEN
        RAISE check_violation USING MESSAGE = format('this graph is fed by %s, so it refuses %s', kind, op);
    END IF;
    RETURN NULL;
END
$$;

-- The public functions that queue a change are SQL wrappers of this one, which the planner inlines.
-- This one is PL/pgSQL so that a session plans the INSERT only once.
CREATE OR REPLACE FUNCTION enqueue(
    op text, source text, target text DEFAULT NULL, weight double precision DEFAULT NULL,
    items text[] DEFAULT NULL, at timestamptz DEFAULT NULL, body text DEFAULT NULL
) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO {schema}.delta (op, source, target, weight, items, at, body) VALUES (op, source, target, weight, items, at, body);
END
$$;

-- Messages wait first in delta and then in crowd_inbox, so this takes them from both.
CREATE OR REPLACE FUNCTION set_aside(op text, source text DEFAULT NULL, queued_at timestamptz DEFAULT NULL) RETURNS bigint
LANGUAGE sql SET search_path FROM CURRENT AS $$
    WITH queued AS (
        DELETE FROM delta AS d
        WHERE d.op = $1 AND ($2 IS NULL OR d.source = $2) AND ($3 IS NULL OR d.queued_at = $3)
        RETURNING d.source, d.target, d.weight, d.op, d.id, d.queued_at, d.at, d.items, d.body
    ), waiting AS (
        DELETE FROM crowd_inbox AS i WHERE i.op = $1 AND ($2 IS NULL OR i.author = $2) AND $3 IS NULL
        RETURNING i.author, nullif(i.id, ''), NULL::double precision, i.op, i.position, now(), i.at, NULL::text[], i.body
    ), moved AS (
        INSERT INTO rejected SELECT *, 'set aside by hand' FROM (TABLE waiting UNION ALL TABLE queued) AS changes RETURNING 1
    )
    SELECT count(*) FROM moved
$$;
COMMENT ON FUNCTION set_aside(text, text, timestamptz) IS
    'Moves waiting changes of one kind to the table rejected: all, or those of one key, basket or author, or those queued at one time.';
