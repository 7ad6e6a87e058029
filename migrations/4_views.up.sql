-- The public views of the graph and its walks.

CREATE VIEW vertices AS
SELECT key FROM vertex_keys WHERE removed_in IS NULL;
COMMENT ON VIEW vertices IS 'Every vertex, as of the last update.';

CREATE VIEW edges AS
SELECT source.key AS source, target.key AS target, edge.weight
FROM vertex_keys AS source
JOIN packed_edges AS packed ON packed.vertex = source.id
CROSS JOIN LATERAL unpack_edges(packed.data) AS edge
JOIN vertex_keys AS target ON target.id = edge.neighbour
-- The other parts repeat the heaviest edges of a big vertex.
WHERE packed.part >= 0 AND get_byte(packed.data, 1) = 0;
COMMENT ON VIEW edges IS 'Every edge, as of the last update. An undirected edge appears once from each end.';

CREATE VIEW walks AS
SELECT start.key AS start, walk.number, start.key || ARRAY(
    SELECT found.key
    FROM unnest(walk.steps) WITH ORDINALITY AS step (id, position),
    LATERAL (SELECT key FROM vertex_keys WHERE id = step.id OFFSET 0) AS found
    ORDER BY step.position
) AS path
FROM vertex_keys AS start
JOIN packed_walks AS packed ON packed.vertex = start.id
CROSS JOIN LATERAL unpack_walks(packed.data) AS walk;
COMMENT ON VIEW walks IS 'The restricted random walks. Each path begins with its start.';

CREATE VIEW status AS
SELECT
    state.vertices,
    state.edges,
    queue.queued,
    state.last_update_at,
    queue.oldest_queued_at,
    (SELECT count(*) FROM rejected) AS rejected,
    state.settings,
    state.baskets,
    coalesce((SELECT kind FROM feed), '') AS fed_by,
    state.update_id,
    state.changes_since,
    state.newest_event,
    coalesce((SELECT followed::text FROM follow_state), '') AS following,
    (SELECT coalesce(sum(row_count), 0)::bigint FROM follow_skipped) AS unusable_rows
FROM state, (
    SELECT count(*) AS queued, min(queued_at) AS oldest_queued_at
    FROM (SELECT queued_at FROM delta UNION ALL SELECT noted_at FROM follow_notes) AS waiting
) AS queue;
COMMENT ON VIEW status IS 'One row: the size of the graph (an undirected edge counts once), the queue and the settings.';

-- A vertex's rows of a view, after one of them unless that is NULL. Citus runs no LIMIT in a lateral subquery.
-- OFFSET 0 keeps the planner from going through all keys in order, to spare a sort.
CREATE FUNCTION edges_after(own text, after text, n bigint) RETURNS TABLE (target text, weight double precision)
LANGUAGE plpgsql STABLE PARALLEL SAFE ROWS 10
SET search_path FROM CURRENT SET plan_cache_mode = force_generic_plan SET jit = off AS $$
BEGIN
    RETURN QUERY
    SELECT e.target, e.weight FROM (SELECT * FROM edges WHERE source = own OFFSET 0) AS e
    WHERE after IS NULL OR e.target ~>~ after
    ORDER BY e.target USING ~<~ LIMIT n;
END
$$;

CREATE FUNCTION walks_after(own text, after text, n bigint) RETURNS TABLE (number integer, path text[])
LANGUAGE plpgsql STABLE PARALLEL SAFE ROWS 10
SET search_path FROM CURRENT SET plan_cache_mode = force_generic_plan SET jit = off AS $$
BEGIN
    RETURN QUERY
    SELECT w.number, w.path FROM walks AS w WHERE w.start = own AND (after IS NULL OR to_char(w.number, 'FM0000') ~>~ after)
    ORDER BY w.number LIMIT n;
END
$$;
