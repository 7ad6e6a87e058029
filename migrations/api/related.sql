-- Related vertices, and the walks that two vertices share. docs/related.md defines the ranking.
-- Each sample here is a prefix of a whole list, so it does not depend on how the list is cut.

-- The rows of the weights that walks follow. Only cosine similarity fills packed_similar.
CREATE OR REPLACE VIEW packed_walked AS
SELECT vertex, part, data FROM packed_edges WHERE (SELECT built ->> 'similarity' FROM state) <> 'cosine'
UNION ALL
SELECT vertex, part, data FROM packed_similar;

-- The part that holds an arc of any tier but the top one.
CREATE OR REPLACE FUNCTION arc_part(tier integer, arc integer) RETURNS integer
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE tier WHEN 0 THEN 1 + arc ELSE -(tier << 24 | arc) END;

-- These two leave ids and weights as bytes, which is several times faster than unpacking them, and
-- the planner inlines them. Without their trailing zeros, weights compare as the floats do.
CREATE OR REPLACE FUNCTION raw_edges(data bytea) RETURNS TABLE (neighbour bytea, weight bytea, at integer)
LANGUAGE sql IMMUTABLE PARALLEL SAFE
BEGIN ATOMIC
    SELECT substr(data, at, 8), rtrim(substr(data, at + 8, get_byte(data, 0)), E'\\x00'), at
    FROM (SELECT generate_series(3 + 12 * get_byte(data, 1), length(data), 8 + get_byte(data, 0)) AS at) AS edge;
END;

CREATE OR REPLACE FUNCTION raw_steps(data bytea, number integer) RETURNS bytea
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN substr(
    substr(data, 3 + 2 * uint_at(data, 0, 2), 8 * uint_at(data, 2 * number + 2, 2)),
    CASE number WHEN 0 THEN 1 ELSE 1 + 8 * uint_at(data, 2 * number, 2) END
);

-- The heaviest edges of a vertex; among equals, the first as stored. It reads the tiers from the
-- top down, and few rows at any degree: in a large tier, a fair share of the edges are at or above
-- the next one's threshold, so if few are above it then many tie with it.
CREATE OR REPLACE FUNCTION heaviest_edges(id bigint, wanted integer) RETURNS TABLE (neighbour bytea, weight bytea)
LANGUAGE plpgsql STABLE PARALLEL SAFE ROWS 30 SET search_path FROM CURRENT AS $$
DECLARE
    top       CONSTANT bytea := (SELECT data FROM packed_walked WHERE vertex = id AND part = 0);
    taken     integer;
    more      integer;
    arcs      integer;
    threshold bytea;
BEGIN
    IF top IS NULL THEN
        RETURN;
    END IF;
    RETURN QUERY
    SELECT edge.neighbour, edge.weight FROM raw_edges(top) AS edge
    ORDER BY edge.weight DESC, edge.at LIMIT wanted;
    GET DIAGNOSTICS taken = ROW_COUNT;

    FOR tier IN REVERSE get_byte(top, 1) - 1 .. 0 LOOP
        arcs := uint_at(top, 2 + 12 * tier, 4);
        threshold := rtrim(substr(top, 7 + 12 * tier, 8), E'\\x00');
        FOR arc IN 0 .. arcs - 1 LOOP
            EXIT WHEN taken = wanted;
            RETURN QUERY
            SELECT edge.neighbour, edge.weight FROM packed_walked AS packed, raw_edges(packed.data) AS edge
            WHERE packed.vertex = id AND packed.part = arc_part(tier, arc) AND edge.weight = threshold
            ORDER BY edge.at LIMIT wanted - taken;
            GET DIAGNOSTICS more = ROW_COUNT;
            taken := taken + more;
        END LOOP;
        EXIT WHEN taken = wanted;
        RETURN QUERY
        SELECT edge.neighbour, edge.weight FROM packed_walked AS packed, raw_edges(packed.data) AS edge
        WHERE packed.vertex = id AND packed.part = ANY (ARRAY(SELECT arc_part(tier, generate_series(0, arcs - 1))))
            AND edge.weight < threshold
        ORDER BY edge.weight DESC, abs(packed.part), edge.at LIMIT wanted - taken;
        GET DIAGNOSTICS more = ROW_COUNT;
        taken := taken + more;
    END LOOP;
END
$$;

-- The first visits to a vertex, packed as one part.
CREATE OR REPLACE FUNCTION first_visits(id bigint, wanted integer) RETURNS bytea
LANGUAGE plpgsql STABLE PARALLEL SAFE SET search_path FROM CURRENT AS $$
DECLARE
    size   CONSTANT integer := 4 + 12 * wanted;
    visits bytea := (SELECT data FROM packed_visits WHERE vertex = id AND part = 0);
BEGIN
    FOR following IN 1 .. coalesce(uint_at(visits, 0, 4), 0) - 1 LOOP
        EXIT WHEN length(visits) >= size;
        visits := visits || (SELECT substr(data, 5) FROM packed_visits WHERE vertex = id AND part = following);
    END LOOP;
    RETURN coalesce(substr(visits, 1, size), '');
END
$$;

-- The ranking for one vertex, of the best n members or of all that it meets. Only the order of weights
-- counts, as in a walk, so their unit does not matter. Many distinct weights are good evidence and
-- outweigh the walks; few leave it to them. Scores are whole billionths of the best one, which add up
-- to the same in any order.
CREATE OR REPLACE FUNCTION ranking(id bigint, n integer, whole boolean) RETURNS TABLE (member bytea, billionths double precision)
LANGUAGE plpgsql STABLE PARALLEL SAFE ROWS 30 SET search_path FROM CURRENT AS $$
DECLARE
    edges        CONSTANT integer := greatest(n, 32);
    walks        CONSTANT integer := 16; -- of those that start here, and again of those that visit
    level_points CONSTANT integer := 7;
    self         CONSTANT bytea := int8send(id);
    visits       CONSTANT bytea := first_visits(id, walks);
    paths        bytea[];
BEGIN
    IF (n >= 0) IS NOT TRUE THEN
        RAISE invalid_parameter_value USING MESSAGE = format('n must be at least 0, not %s', coalesce(n::text, 'NULL'));
    END IF;
    paths := ARRAY(
        SELECT self || raw_steps(data, number)
        FROM (SELECT data, generate_series(0, least(uint_at(data, 0, 2), walks) - 1) AS number FROM packed_walks WHERE vertex = id) AS own
    ) || ARRAY(
        SELECT int8send(visit.start) || raw_steps(packed.data, visit.number)
        FROM unpack_visits(visits) AS visit,
        LATERAL (SELECT data FROM packed_walks WHERE vertex = visit.start AND part = 0 GROUP BY vertex, part) AS packed
    );
    RETURN QUERY
    SELECT best.member, ceil(best.points / max(best.points) OVER () * 1e9)
    FROM (
        SELECT vote.member, sum(vote.points) AS points
        FROM (
            SELECT edge.neighbour, (dense_rank() OVER (ORDER BY edge.weight)) ^ 2 * cardinality(paths)
            FROM heaviest_edges(id, edges) AS edge
            UNION ALL
            SELECT substr(path, 8 * i - 7, 8), level_points * path_level(i, size)
            FROM (SELECT path, length(path) / 8 AS size, generate_series(1, length(path) / 8) AS i FROM unnest(paths) AS path) AS stop
        ) AS vote (member, points)
        GROUP BY vote.member
        HAVING vote.member <> self AND sum(vote.points) > 0
        ORDER BY points DESC, vote.member
        LIMIT CASE WHEN NOT whole THEN n END
    ) AS best;
END
$$;

-- A removed vertex has no edges and no walks, so these two need not filter it out.
CREATE OR REPLACE FUNCTION related(vertex text, n integer DEFAULT 10) RETURNS TABLE (member text, score double precision)
LANGUAGE plpgsql STABLE PARALLEL SAFE ROWS 10
SET search_path FROM CURRENT SET plan_cache_mode = force_generic_plan SET jit = off AS $$
BEGIN
    RETURN QUERY
    SELECT (SELECT key FROM vertex_keys WHERE id = int8_at(best.member, 0, 8)), best.billionths / 1e9
    FROM ranking((SELECT id FROM vertex_keys WHERE key = vertex COLLATE "default"), n, false) AS best
    ORDER BY best.billionths DESC, best.member;
END
$$;
COMMENT ON FUNCTION related(text, integer) IS
    'Up to n vertices that are related to one, best first, by the weights of its edges and the walks through it.';

CREATE OR REPLACE FUNCTION related_to_all(vertices text[], n integer DEFAULT 10) RETURNS TABLE (member text, score double precision)
LANGUAGE plpgsql STABLE PARALLEL SAFE ROWS 10
SET search_path FROM CURRENT SET plan_cache_mode = force_generic_plan SET jit = off AS $$
BEGIN
    RETURN QUERY
    WITH cart AS (SELECT id FROM vertex_keys WHERE key = ANY (vertices COLLATE "default"))
    SELECT (SELECT key FROM vertex_keys WHERE id = int8_at(best.member, 0, 8)), best.billionths / 1e9
    FROM (
        SELECT ranked.member, sum(ranked.billionths) AS billionths
        FROM cart, ranking(cart.id, n, true) AS ranked
        WHERE ranked.member NOT IN (SELECT int8send(id) FROM cart)
        GROUP BY ranked.member
        ORDER BY billionths DESC, ranked.member
        LIMIT n
    ) AS best
    ORDER BY best.billionths DESC, best.member;
END
$$;
COMMENT ON FUNCTION related_to_all(text[], integer) IS
    'Up to n vertices that are related to a whole cart and not in it, best first. Unknown vertices are ignored.';

CREATE OR REPLACE FUNCTION related_to_all(vertices bigint[], n integer DEFAULT 10) RETURNS TABLE (member bigint, score double precision)
LANGUAGE sql STABLE PARALLEL SAFE ROWS 10
BEGIN ATOMIC
    SELECT key_as_bigint(r.member), r.score
    FROM related_to_all(vertices::text[], n) AS r
    WHERE key_as_bigint(r.member) IS NOT NULL;
END;
COMMENT ON FUNCTION related_to_all(bigint[], integer) IS
    'The same for bigint keys. It leaves out members whose keys are not bigints.';

CREATE OR REPLACE FUNCTION related(vertex bigint, n integer DEFAULT 10) RETURNS TABLE (member bigint, score double precision)
LANGUAGE sql STABLE PARALLEL SAFE ROWS 10
BEGIN ATOMIC
    SELECT key_as_bigint(r.member), r.score
    FROM related(vertex::text, n) AS r
    WHERE key_as_bigint(r.member) IS NOT NULL;
END;
COMMENT ON FUNCTION related(bigint, integer) IS
    'The same for a bigint key. It leaves out members whose keys are not bigints.';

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

-- This takes a literal or a parameter without a type. 14_bare_arrays.up.sql explains the domain.
CREATE OR REPLACE FUNCTION related_to_all(vertices array_literal, n integer DEFAULT 10) RETURNS TABLE (member text, score double precision)
LANGUAGE sql STABLE PARALLEL SAFE ROWS 10
BEGIN ATOMIC
    SELECT r.member, r.score FROM related_to_all(vertices::text[], n) AS r;
END;
COMMENT ON FUNCTION related_to_all(array_literal, integer) IS
    'The same for an array literal or a parameter that has no type. Its keys are text.';
