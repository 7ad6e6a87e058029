-- Why two vertices belong together.

-- Returns the walks that hold two vertices, each with the lower of their levels. It reads the walks of
-- the vertex that fewer of them visit.
CREATE OR REPLACE FUNCTION shared_walks(a bigint, b bigint) RETURNS TABLE (number integer, level integer, path bigint[])
LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE ROWS 30 SET search_path FROM CURRENT AS $$
DECLARE
    parts_a CONSTANT integer := (SELECT uint_at(data, 0, 4) FROM packed_visits WHERE vertex = a AND part = 0);
    parts_b CONSTANT integer := (SELECT uint_at(data, 0, 4) FROM packed_visits WHERE vertex = b AND part = 0);
    rarer   CONSTANT bigint := CASE WHEN coalesce(parts_a, 0) <= coalesce(parts_b, 0) THEN a ELSE b END;
BEGIN
    RETURN QUERY
    SELECT walk.number, membership.level, walk.path
    FROM walks_through(rarer) AS walk, walk_members(walk.path, a, 0) AS membership
    WHERE walk.path @> ARRAY[a, b] AND membership.member = b;
END
$$;

-- Returns the weight that walks follow on one edge. It searches the bytes for the target first, so that
-- it need not unpack every row of a vertex with many edges.
CREATE OR REPLACE FUNCTION walked_weight(source bigint, target bigint) RETURNS double precision
LANGUAGE plpgsql STABLE PARALLEL SAFE SET search_path FROM CURRENT AS $$
BEGIN
    RETURN (
        SELECT edge.weight FROM packed_walked AS packed, unpack_edges(packed.data) AS edge
        WHERE packed.vertex = source AND position(int8send(target) IN packed.data) > 0 AND edge.neighbour = target
        LIMIT 1
    );
END
$$;

-- Returns the weight of one edge as it was given, or 0. Part 0 comes first, since it has the heaviest edges.
CREATE OR REPLACE FUNCTION edge_weight(source bigint, target bigint) RETURNS double precision
LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE SET search_path FROM CURRENT AS $$
DECLARE
    wanted CONSTANT bytea := int8send(target);
    found_in bytea := (SELECT data FROM packed_edges WHERE vertex = source AND part = 0);
BEGIN
    IF position(wanted IN found_in) = 0 AND get_byte(found_in, 1) > 0 THEN
        found_in := (SELECT data FROM packed_edges WHERE vertex = source AND position(wanted IN data) > 0 LIMIT 1);
    END IF;
    RETURN coalesce(float8_from_bits(int8_at(found_in, nullif(position(wanted IN found_in), 0) + 7, get_byte(found_in, 0))), 0);
END
$$;

CREATE OR REPLACE FUNCTION weight_between(a bigint, b bigint) RETURNS double precision
LANGUAGE sql STABLE STRICT PARALLEL SAFE RETURN greatest(edge_weight(a, b), edge_weight(b, a));
