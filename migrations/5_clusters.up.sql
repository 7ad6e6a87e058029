-- The public ways to read clusters.

CREATE VIEW clusters AS
SELECT vertex.key AS vertex, member.key AS member, tie.level, tie.support
FROM vertex_keys AS vertex
JOIN packed_members AS packed ON packed.vertex = vertex.id
CROSS JOIN LATERAL unpack_members(packed.data, NULL) AS tie
JOIN vertex_keys AS member ON member.id = tie.member;
COMMENT ON VIEW clusters IS 'The cluster of every vertex, at the setting min_level.';

-- The walks that start at or visit a vertex, each with its whole path.
CREATE FUNCTION walks_through(id bigint) RETURNS TABLE (number integer, path bigint[])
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

CREATE FUNCTION same_cluster(vertex text, min_level integer DEFAULT NULL)
RETURNS TABLE (member text, level integer, support integer)
LANGUAGE plpgsql STABLE PARALLEL SAFE ROWS 20
SET search_path FROM CURRENT SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    -- As a value, it lets Citus ask one shard.
    own CONSTANT bigint := (SELECT v.id FROM vertex_keys AS v WHERE v.key = same_cluster.vertex COLLATE "default");
BEGIN
    IF min_level NOT BETWEEN 0 AND 10 THEN
        RAISE invalid_parameter_value USING MESSAGE = format('min_level must be 0 to 10, not %s', min_level);
    END IF;
    IF min_level IS NOT NULL THEN
        IF min_level < (SELECT (built -> 'min_level')::integer FROM state) THEN
            -- Below the stored level, the cluster is worked out from the walks.
            RETURN QUERY
            SELECT (SELECT k.key FROM vertex_keys AS k WHERE k.id = tie.member) COLLATE "C", max(tie.level), count(*)::integer
            FROM walks_through(own) AS walk, walk_ties(walk.path, own, min_level) AS tie
            GROUP BY tie.member
            ORDER BY 2 DESC, 3 DESC, 1;
            RETURN;
        END IF;
    END IF;
    RETURN QUERY
    SELECT (SELECT k.key FROM vertex_keys AS k WHERE k.id = tie.member) COLLATE "C", tie.level, tie.support
    FROM packed_members AS packed, unpack_members(packed.data, min_level) AS tie
    WHERE packed.vertex = own
    ORDER BY 2 DESC, 3 DESC, 1;
END
$$;
COMMENT ON FUNCTION same_cluster(text, integer) IS
    'The cluster of a vertex at a level (default: the setting min_level), by level, then support, descending, then key.';

CREATE FUNCTION same_cluster(vertex bigint, min_level integer DEFAULT NULL)
RETURNS TABLE (member bigint, level integer, support integer)
LANGUAGE sql STABLE PARALLEL SAFE ROWS 20
BEGIN ATOMIC
    SELECT key_as_bigint(c.member), c.level, c.support
    FROM same_cluster(vertex::text, min_level) AS c
    WHERE key_as_bigint(c.member) IS NOT NULL;
END;
COMMENT ON FUNCTION same_cluster(bigint, integer) IS
    'The same for a bigint key. It leaves out members whose keys are not bigints.';

-- The same as edges_after, for clusters.
CREATE FUNCTION members_after(own text, after text, n bigint) RETURNS TABLE (member text, level integer, support integer)
LANGUAGE plpgsql STABLE PARALLEL SAFE ROWS 10
SET search_path FROM CURRENT SET plan_cache_mode = force_generic_plan SET jit = off AS $$
BEGIN
    RETURN QUERY
    SELECT c.member, c.level, c.support FROM (SELECT * FROM clusters WHERE vertex = own OFFSET 0) AS c
    WHERE after IS NULL OR c.member ~>~ after
    ORDER BY c.member USING ~<~ LIMIT n;
END
$$;
