-- Communities: one group for each vertex. docs/communities.md describes them.

CREATE TABLE community_state (
    only_row    boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    last_id     bigint NOT NULL DEFAULT 0,
    -- As of the last full pass, and NULL before the first:
    computed_at timestamptz,
    scale       double precision, -- the setting resolution
    resolution  double precision,
    modularity  double precision,
    edges       bigint,
    -- Since then:
    changes     bigint NOT NULL DEFAULT 0,
    unattended  boolean NOT NULL DEFAULT false -- some left their vertices where they were
);
INSERT INTO community_state DEFAULT VALUES;

CREATE TABLE vertex_communities (
    vertex    bigint PRIMARY KEY,
    community bigint NOT NULL,
    rank      smallint -- from 1 for the leading members, NULL for the others
);
CREATE INDEX vertex_communities_community ON vertex_communities (community, rank);

CREATE TABLE community_log (
    id        bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    at        timestamptz NOT NULL,
    community bigint NOT NULL,
    event     text NOT NULL,
    other     bigint
);

-- The view passes the time in, so that its readers need no rights on the table.
CREATE FUNCTION require_communities(computed_at timestamptz) RETURNS boolean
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

CREATE VIEW community_members AS
SELECT vertex.key AS vertex, member.community, member.rank
FROM vertex_communities AS member
JOIN vertex_keys AS vertex ON vertex.id = member.vertex
-- The call names no column, so it is checked once, before any row is read.
WHERE require_communities((SELECT computed_at FROM community_state)) AND vertex.removed_in IS NULL;

CREATE VIEW communities AS
SELECT vertex, community FROM community_members;
COMMENT ON VIEW communities IS 'The one community of each vertex. Reading it before any are computed is an error.';

CREATE VIEW community_sizes AS
SELECT sized.community, sized.size, ARRAY(
    SELECT vertex FROM community_members WHERE community = sized.community ORDER BY rank LIMIT 5
) AS leaders
FROM (SELECT community, count(*) AS size FROM community_members GROUP BY community) AS sized;
COMMENT ON VIEW community_sizes IS 'Each community, with up to five leading members: those with the most weight.';

CREATE VIEW community_events AS
SELECT id, at, community, event, other FROM community_log;
COMMENT ON VIEW community_events IS
    'In the order of id: a community was born, split from another, merged into another, or ended.';

CREATE VIEW community_status AS
SELECT pass.computed_at, pass.resolution, pass.modularity, pass.changes,
    pass.computed_at IS NULL
        OR pass.unattended
        OR pass.scale <> (state.settings -> 'resolution')::double precision
        OR pass.changes * 100 >= greatest(pass.edges, 1) AS stale
FROM community_state AS pass, state;
COMMENT ON VIEW community_status IS 'One row: the last full pass, the changes since, and whether another is due.';
