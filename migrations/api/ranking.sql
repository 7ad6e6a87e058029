-- The candidates for a list of related vertices. docs/related.md defines the ranking, and related.sql
-- puts its parts together. Each sample here is a prefix of a whole list, so it does not depend on
-- how the list is cut.
--
-- The asked vertices come as ids, each with a say from 0 to 1. A candidate's asker is the position of
-- the one that did most for it. Votes are whole numbers, so they add up the same in any order, and
-- max(points * 64 + 63 - asker) finds the largest vote together with its asker.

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

-- The ranking for one vertex by edges and walks. Only the order of weights counts, as in a walk, so
-- their unit does not matter. Many distinct weights are good evidence and outweigh the walks; few
-- leave it to them. Scores are whole billionths of the best one.
CREATE OR REPLACE FUNCTION edge_ranking(id bigint) RETURNS TABLE (member bytea, billionths double precision)
LANGUAGE plpgsql STABLE PARALLEL SAFE ROWS 30 SET search_path FROM CURRENT AS $$
DECLARE
    edges        CONSTANT integer := 32;
    walks        CONSTANT integer := 16; -- of those that start here, and again of those that visit
    level_points CONSTANT integer := 7;
    self         CONSTANT bytea := int8send(id);
    visits       CONSTANT bytea := first_visits(id, walks);
    paths        bytea[];
BEGIN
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
    ) AS best;
END
$$;

CREATE OR REPLACE FUNCTION candidates_by_edges(ids bigint[], says double precision[])
RETURNS TABLE (id bigint, points double precision, asker integer)
LANGUAGE plpgsql STABLE PARALLEL SAFE ROWS 50 SET search_path FROM CURRENT AS $$
BEGIN
    RETURN QUERY
    SELECT int8_at(vote.member, 0, 8), sum(vote.points), (63 - max(vote.points * 64 + 63 - i)::bigint % 64)::integer
    FROM generate_subscripts(ids, 1) AS i,
    LATERAL (SELECT member, ceil(billionths * says[i]) AS points FROM edge_ranking(ids[i])) AS vote
    GROUP BY vote.member
    ORDER BY 2 DESC, vote.member;
END
$$;

-- The candidates in a graph of baskets: the companions of the asked items, which package rank has
-- stored, and what the walks reach from an item that has few.
CREATE OR REPLACE FUNCTION candidates_by_baskets(ids bigint[], says double precision[])
RETURNS TABLE (id bigint, points double precision, asker integer)
LANGUAGE plpgsql STABLE PARALLEL SAFE ROWS 100 SET search_path FROM CURRENT AS $$
DECLARE
    unit           CONSTANT double precision := 1e7; -- of a point, in votes
    full_list      CONSTANT integer := 64;
    walk_points    CONSTANT double precision := 0.1;
    shop           bestsellers;
BEGIN
    SELECT * INTO shop FROM bestsellers;
    RETURN QUERY
    WITH asked AS MATERIALIZED (
        SELECT i, says[i] * unit AS say, own.* FROM generate_subscripts(ids, 1) AS i,
        LATERAL (SELECT vertex, evidence, members, c.points FROM companions AS c WHERE vertex = ids[i] LIMIT 1) AS own
    ), votes (member, points, asker) AS (
        SELECT unnest(members), ceil(unnest(asked.points) * say), i FROM asked
        UNION ALL
        SELECT int8_at(data, generate_series(2 + 2 * walks, length(data) - 8, 8), 8), ceil(walk_points * say / walks), i
        FROM (SELECT * FROM asked WHERE cardinality(members) < full_list) AS thin,
        LATERAL (SELECT data, uint_at(data, 0, 2) AS walks FROM packed_walks WHERE vertex = thin.vertex AND part = 0 GROUP BY vertex, part) AS packed
        UNION ALL
        SELECT unnest(shop.members), ceil(unnest(shop.points) * unit), NULL
    )
    -- The divisor is one more than the baskets that a member would share with the asked items by
    -- chance. So it spares bestsellers while the evidence is thin, and holds them back once it is thick.
    SELECT total.member, total.points * sold.sales ^ 0.0625 / (1 + chance.share * sold.sales) ^ 0.625, (63 - total.best::bigint % 64)::integer
    FROM (
        SELECT member, sum(v.points) AS points, max(v.points * 64 + 63 - v.asker) AS best FROM votes AS v GROUP BY member
    ) AS total,
    (SELECT sum(say * evidence ORDER BY i) / unit / shop.baskets AS share FROM asked) AS chance,
    LATERAL (SELECT sales::double precision FROM companions WHERE vertex = total.member LIMIT 1) AS sold
    WHERE total.best IS NOT NULL
    ORDER BY 2 DESC, 1;
END
$$;

-- The other neighbours of the asked vertices, for a list that filters or its length have left short.
CREATE OR REPLACE FUNCTION candidates_by_weight(ids bigint[], says double precision[])
RETURNS TABLE (id bigint, points double precision, asker integer)
LANGUAGE plpgsql STABLE PARALLEL SAFE ROWS 100 SET search_path FROM CURRENT AS $$
DECLARE
    edges_in_all CONSTANT integer := 4096;
BEGIN
    RETURN QUERY
    SELECT int8_at(vote.member, 0, 8), sum(vote.points), (63 - max(vote.points * 64 + 63 - i)::bigint % 64)::integer
    FROM generate_subscripts(ids, 1) AS i,
    LATERAL (
        SELECT neighbour AS member, ceil(1e9 * says[i] / rank() OVER (ORDER BY weight DESC)) AS points
        FROM heaviest_edges(ids[i], edges_in_all / cardinality(ids))
    ) AS vote
    GROUP BY vote.member
    ORDER BY 2 DESC, vote.member;
END
$$;

-- Tells whether a key is the text of a 'bigint' or a 'uuid'. Every key has the type NULL.
CREATE OR REPLACE FUNCTION key_has_type(key text, key_type text) RETURNS boolean LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE key_type
    WHEN 'bigint' THEN key_as_bigint(key) IS NOT NULL
    WHEN 'uuid' THEN key ~ '^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$'
    ELSE true
END;

-- What fills a shelf when the evidence runs out: the recent bestsellers, then the rest by sales. With
-- among it is those keys, even ones that are no vertices; without, the first n vertices of key_type.
CREATE OR REPLACE FUNCTION shelf_fillers(among text[], n bigint, key_type text) RETURNS TABLE (key text)
LANGUAGE plpgsql STABLE PARALLEL SAFE ROWS 100 SET search_path FROM CURRENT AS $$
DECLARE
    recent CONSTANT bigint[] := coalesce((SELECT members FROM bestsellers), '{}');
    first  text[];
BEGIN
    IF among IS NOT NULL THEN
        RETURN QUERY
        SELECT allowed.key
        FROM (SELECT DISTINCT unnest(among) COLLATE "default" AS key) AS allowed
        LEFT JOIN LATERAL (
            SELECT k.id, c.sales FROM vertex_keys AS k LEFT JOIN companions AS c ON c.vertex = k.id
            WHERE k.key = allowed.key AND k.removed_in IS NULL LIMIT 1
        ) AS known ON true
        WHERE allowed.key IS NOT NULL
        ORDER BY array_position(recent, known.id), known.sales DESC NULLS LAST, known.id, allowed.key COLLATE "C";
        RETURN;
    END IF;
    IF n <= cardinality(recent) THEN -- which spares most calls a scan of the catalogue
        first := ARRAY(SELECT (SELECT k.key FROM vertex_keys AS k WHERE k.id = recent[i]) FROM generate_series(1, n::integer) AS i);
        IF NOT EXISTS (SELECT FROM unnest(first) AS k WHERE NOT key_has_type(k, key_type)) THEN
            RETURN QUERY SELECT unnest(first);
            RETURN;
        END IF;
    END IF;
    IF cardinality(recent) > 0 THEN
        RETURN QUERY
        SELECT k.key FROM vertex_keys AS k LEFT JOIN companions AS c ON c.vertex = k.id
        WHERE k.removed_in IS NULL AND key_has_type(k.key, key_type)
        ORDER BY array_position(recent, k.id), c.sales DESC NULLS LAST, k.id LIMIT n;
    ELSE -- nothing has sales
        RETURN QUERY SELECT k.key FROM vertex_keys AS k WHERE k.removed_in IS NULL AND key_has_type(k.key, key_type) ORDER BY k.id LIMIT n;
    END IF;
END
$$;
