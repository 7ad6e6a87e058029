-- Pages of one vertex's rows. Each function returns the first n that sort behind after, or from the start if
-- that is NULL. They are private, but the Go client calls them, so their signatures must stay.
--
-- A list is stored in the order of a hash, so it has to be sorted whole. For a hub, it is cheaper to go
-- through all keys in order, and look each up in the one part that could hold it.

-- Multiplies modulo 2^64.
CREATE OR REPLACE FUNCTION wrapped_product(a bigint, b numeric) RETURNS bigint LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN ((a * b) % 18446744073709551616 + 27670116110564327424) % 18446744073709551616 - 9223372036854775808;

-- This must agree with mix in rrw/hash.go. The masks make the shifts unsigned.
CREATE OR REPLACE FUNCTION mix(x bigint) RETURNS bigint LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS $$
BEGIN
    x := {schema}.wrapped_product(x # (x >> 30 & 17179869183), 13787848793156543929);
    x := {schema}.wrapped_product(x # (x >> 27 & 137438953471), 10723151780598845931);
    RETURN x # (x >> 31 & 8589934591);
END
$$;

-- Returns which of so many equal ranges holds a hash, taken as unsigned.
CREATE OR REPLACE FUNCTION range_of(hash bigint, ranges integer) RETURNS integer LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN div((hash + 18446744073709551616) % 18446744073709551616 * ranges, 18446744073709551616);

-- Returns how many keys cost about as much to look up as a list of so many entries costs to sort. It is 0 if
-- those are unlikely to fill a page of n.
CREATE OR REPLACE FUNCTION keys_worth_trying(entries bigint, n bigint) RETURNS bigint
LANGUAGE plpgsql STABLE PARALLEL SAFE SET search_path FROM CURRENT AS $$
DECLARE
    tries CONSTANT bigint := entries / 8;
BEGIN
    RETURN (SELECT CASE WHEN tries::numeric * entries >= n::numeric * vertices THEN tries ELSE 0 END FROM state);
END
$$;

CREATE OR REPLACE FUNCTION edges_after(own text, after text, n bigint) RETURNS TABLE (target text, weight double precision)
LANGUAGE plpgsql STABLE PARALLEL SAFE ROWS 10
SET search_path FROM CURRENT SET plan_cache_mode = force_generic_plan SET jit = off AS $$
DECLARE
    own_id CONSTANT bigint := (SELECT id FROM vertex_keys WHERE key = own);
    arcs   CONSTANT integer := (SELECT uint_at(data, 2, 4) FROM packed_edges WHERE vertex = own_id AND part = 0 AND get_byte(data, 1) > 0);
    tries  bigint;
    ring   bigint;
    other  bigint;
    arc    integer;
BEGIN
    after := coalesce(after, '');
    IF arcs IS NOT NULL THEN
        tries := keys_worth_trying(arcs * 128::bigint, n);
        ring := mix(mix(wrapped_product(1, (SELECT (built -> 'seed')::numeric FROM state) + 11400714819323198485)) # own_id);
        FOR other, target IN SELECT id, key FROM vertex_keys WHERE key ~>~ after ORDER BY key USING ~<~ LIMIT tries LOOP
            arc := 1 + range_of(mix(ring # other), arcs);
            SELECT edge.weight INTO weight
            FROM packed_edges, position(int8send(other) IN data) AS at,
                unpack_edges(substr(data, 1, 2) || substr(data, at, 8 + get_byte(data, 0))) AS edge
            WHERE vertex = own_id AND part = arc AND at > 0;
            IF FOUND THEN
                RETURN NEXT;
                n := n - 1;
            END IF;
            after := target;
            tries := tries - 1;
            EXIT WHEN n = 0;
        END LOOP;
        IF n = 0 OR tries > 0 THEN -- The page is full, or the keys have run out.
            RETURN;
        END IF;
    END IF;
    -- OFFSET 0 keeps the planner from scanning all keys in order just to avoid a sort.
    RETURN QUERY
    SELECT e.target, e.weight FROM (SELECT * FROM edges WHERE source = own OFFSET 0) AS e
    WHERE e.target ~>~ after ORDER BY e.target USING ~<~ LIMIT n;
END
$$;

CREATE OR REPLACE FUNCTION members_after(own text, after text, n bigint) RETURNS TABLE (member text, level integer, support integer)
LANGUAGE plpgsql STABLE PARALLEL SAFE ROWS 10
SET search_path FROM CURRENT SET plan_cache_mode = force_generic_plan SET jit = off AS $$
DECLARE
    own_id CONSTANT bigint := (SELECT id FROM vertex_keys WHERE key = own);
    parts  CONSTANT integer := (SELECT uint_at(data, 0, 4) FROM packed_members WHERE vertex = own_id AND part = 0);
    tries  bigint;
    other  bigint;
    wanted integer;
BEGIN
    after := coalesce(after, '');
    IF parts > 1 THEN
        tries := keys_worth_trying(parts * 64::bigint, n);
        FOR other, member IN SELECT id, key FROM vertex_keys WHERE key ~>~ after ORDER BY key USING ~<~ LIMIT tries LOOP
            wanted := range_of(other, parts);
            SELECT m.level, m.support INTO level, support
            FROM packed_members, position(int8send(other) IN data) AS at,
                unpack_members(substr(data, 1, 6) || substr(data, at, 9 + (10 - get_byte(data, 5)) * get_byte(data, 4)), NULL) AS m
            WHERE vertex = own_id AND part = wanted AND at > 0;
            IF FOUND THEN
                RETURN NEXT;
                n := n - 1;
            END IF;
            after := member;
            tries := tries - 1;
            EXIT WHEN n = 0;
        END LOOP;
        IF n = 0 OR tries > 0 THEN
            RETURN;
        END IF;
    END IF;
    RETURN QUERY
    SELECT c.member, c.level, c.support FROM (SELECT * FROM clusters WHERE vertex = own OFFSET 0) AS c
    WHERE c.member ~>~ after ORDER BY c.member USING ~<~ LIMIT n;
END
$$;

-- Here after is a walk's number, in four digits. Citus needs this, since it cannot run LIMIT in a lateral subquery.
CREATE OR REPLACE FUNCTION walks_after(own text, after text, n bigint) RETURNS TABLE (number integer, path text[])
LANGUAGE plpgsql STABLE PARALLEL SAFE ROWS 10
SET search_path FROM CURRENT SET plan_cache_mode = force_generic_plan SET jit = off AS $$
BEGIN
    RETURN QUERY
    SELECT w.number, w.path FROM walks AS w WHERE w.start = own AND (after IS NULL OR to_char(w.number, 'FM0000') ~>~ after)
    ORDER BY w.number LIMIT n;
END
$$;
