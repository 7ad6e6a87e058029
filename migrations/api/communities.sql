-- Communities: one group for each vertex. docs/communities.md describes them.

-- Raises an error if communities were never computed. The view reads computed_at and passes it in,
-- because a function would need the reader to have rights on community_state.
CREATE OR REPLACE FUNCTION require_communities(computed_at timestamptz) RETURNS boolean
LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
BEGIN
    IF computed_at IS NULL THEN
        RAISE object_not_in_prerequisite_state USING
            MESSAGE = 'no communities have been computed yet',
            HINT = 'Run "rrwd communities" once, or "rrwd settings communities=true" to have updates keep them fresh.';
    END IF;
    RETURN true;
END
$$;

CREATE OR REPLACE VIEW community_members AS
SELECT vertex.key AS vertex, member.community, member.rank
FROM vertex_communities AS member
JOIN vertex_keys AS vertex ON vertex.id = member.vertex
-- The call depends on no row, so PostgreSQL makes it once, even if there are no rows.
WHERE require_communities((SELECT computed_at FROM community_state)) AND vertex.removed_in IS NULL;

CREATE OR REPLACE VIEW communities AS
SELECT vertex, community FROM community_members;
COMMENT ON VIEW communities IS 'The one community of each vertex. Reading it before any are computed is an error.';

CREATE OR REPLACE VIEW community_sizes AS
SELECT sized.community, sized.size, ARRAY(
    SELECT vertex FROM community_members WHERE community = sized.community ORDER BY rank LIMIT 5
) AS leaders
FROM (SELECT community, count(*) AS size FROM community_members GROUP BY community) AS sized;
COMMENT ON VIEW community_sizes IS 'Each community, with up to five leading members: those with the most weight.';

CREATE OR REPLACE VIEW community_events AS
SELECT id, at, community, event, other FROM community_log;
COMMENT ON VIEW community_events IS
    'In the order of id: a community was born, split from another, merged into another, or ended.';

-- A full pass is due if there was none, if some changes were applied without moving their vertices
-- (unattended), if the setting resolution has changed (scale), or if the changes reach 1% of the edges.
CREATE OR REPLACE VIEW community_status AS
SELECT pass.computed_at, pass.resolution, pass.modularity, pass.changes,
    pass.computed_at IS NULL
        OR pass.unattended
        OR pass.scale <> (state.settings -> 'resolution')::double precision
        OR pass.changes * 100 >= greatest(pass.edges, 1) AS stale
FROM community_state AS pass, state;
COMMENT ON VIEW community_status IS 'One row: the last full pass, the changes since, and whether another is due.';
