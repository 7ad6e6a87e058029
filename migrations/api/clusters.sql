-- Clusters: the vertices that share walks with a vertex.

-- Returns the level of the vertex at a place in a path of size vertices, where the start has place 1.
-- It must agree with rrw.Path.Level in Go.
CREATE OR REPLACE FUNCTION path_level(place integer, size integer) RETURNS integer
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN 10 * least(place, size - 1) / size;

-- Returns the vertices that one walk puts in the cluster of a vertex on it, at min_level or above. A
-- member's level is the lower of its own and that vertex's. Levels rise along a walk, so going
-- backwards meets each member at its highest level first.
CREATE OR REPLACE FUNCTION walk_members(path bigint[], vertex bigint, min_level integer)
RETURNS TABLE (member bigint, level integer)
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE ROWS 5 SET search_path FROM CURRENT AS $$
DECLARE
    visits CONSTANT integer[] := array_positions(path, vertex);
    latest CONSTANT integer := visits[cardinality(visits)];
    seen   bigint[] := ARRAY[vertex];
BEGIN
    FOR i IN REVERSE cardinality(path) .. 1 LOOP
        level := {schema}.path_level(least(i, latest), cardinality(path));
        EXIT WHEN level < min_level;
        member := path[i];
        CONTINUE WHEN member = ANY (seen);
        seen := seen || member;
        RETURN NEXT;
    END LOOP;
END
$$;

CREATE OR REPLACE VIEW clusters AS
SELECT vertex.key AS vertex, member.key AS member, membership.level, membership.support
FROM vertex_keys AS vertex
JOIN packed_members AS packed ON packed.vertex = vertex.id
CROSS JOIN LATERAL unpack_members(packed.data, NULL) AS membership
JOIN vertex_keys AS member ON member.id = membership.member;
COMMENT ON VIEW clusters IS 'The cluster of every vertex, at the setting min_level.';

-- Returns the walks that start at or visit a vertex, each with its whole path.
CREATE OR REPLACE FUNCTION walks_through(id bigint) RETURNS TABLE (number integer, path bigint[])
LANGUAGE plpgsql STABLE PARALLEL SAFE ROWS 30 SET search_path FROM CURRENT AS $$
BEGIN
    RETURN QUERY
    SELECT walk.number, walk.start || unpack_steps(packed.data, walk.number)
    FROM (
        SELECT visit.start, visit.number FROM packed_visits, unpack_visits(data) AS visit WHERE vertex = id
        UNION
        SELECT id, generate_series(0, uint_at(data, 0, 2) - 1) FROM packed_walks WHERE vertex = id
    ) AS walk,
    LATERAL (SELECT data FROM packed_walks WHERE vertex = walk.start AND part = 0 GROUP BY vertex, part) AS packed;
END
$$;

CREATE OR REPLACE FUNCTION same_cluster(vertex text, min_level integer DEFAULT NULL)
RETURNS TABLE (member text, level integer, support integer)
LANGUAGE plpgsql STABLE PARALLEL SAFE ROWS 20
SET search_path FROM CURRENT SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    -- Looking the id up first lets Citus send the queries below to one shard.
    vertex_id CONSTANT bigint := (SELECT v.id FROM vertex_keys AS v WHERE v.key = same_cluster.vertex COLLATE "default");
BEGIN
    IF min_level NOT BETWEEN 0 AND 10 THEN
        RAISE invalid_parameter_value USING MESSAGE = format('min_level must be 0 to 10, not %s', min_level);
    END IF;
    IF min_level IS NOT NULL THEN
        IF min_level < (SELECT (built -> 'min_level')::integer FROM state) THEN
            -- Below the stored level, the cluster is worked out from the walks.
            RETURN QUERY
            SELECT (SELECT k.key FROM vertex_keys AS k WHERE k.id = membership.member) COLLATE "C", max(membership.level), count(*)::integer
            FROM walks_through(vertex_id) AS walk, walk_members(walk.path, vertex_id, min_level) AS membership
            GROUP BY membership.member
            ORDER BY 2 DESC, 3 DESC, 1;
            RETURN;
        END IF;
    END IF;
    RETURN QUERY
    SELECT (SELECT k.key FROM vertex_keys AS k WHERE k.id = membership.member) COLLATE "C", membership.level, membership.support
    FROM packed_members AS packed, unpack_members(packed.data, min_level) AS membership
    WHERE packed.vertex = vertex_id
    ORDER BY 2 DESC, 3 DESC, 1;
END
$$;
COMMENT ON FUNCTION same_cluster(text, integer) IS
    'The cluster of a vertex at a level (default: the setting min_level), by level, then support, descending, then key.';

CREATE OR REPLACE FUNCTION same_cluster(vertex bigint, min_level integer DEFAULT NULL)
RETURNS TABLE (member bigint, level integer, support integer)
LANGUAGE sql STABLE PARALLEL SAFE ROWS 20
BEGIN ATOMIC
    SELECT key_as_bigint(c.member), c.level, c.support
    FROM same_cluster(vertex::text, min_level) AS c
    WHERE key_as_bigint(c.member) IS NOT NULL;
END;
COMMENT ON FUNCTION same_cluster(bigint, integer) IS
    'The same for a bigint key. It leaves out members whose keys are not bigints.';
