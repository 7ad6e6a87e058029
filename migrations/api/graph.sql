-- Vertices, edges and walks: the functions that queue changes, each for text and for bigint keys, and
-- the views that read the result.

CREATE OR REPLACE FUNCTION add_vertex(vertex text) RETURNS void
LANGUAGE sql RETURN enqueue('add_vertex', vertex::text);
COMMENT ON FUNCTION add_vertex(text) IS
    'Queues a new vertex.';

CREATE OR REPLACE FUNCTION add_vertex(vertex bigint) RETURNS void
LANGUAGE sql RETURN enqueue('add_vertex', vertex::text);
COMMENT ON FUNCTION add_vertex(bigint) IS
    'Queues a new vertex.';

CREATE OR REPLACE FUNCTION remove_vertex(vertex text) RETURNS void
LANGUAGE sql RETURN enqueue('remove_vertex', vertex::text);
COMMENT ON FUNCTION remove_vertex(text) IS
    'Queues the removal of a vertex and its edges, and strikes it from baskets.';

CREATE OR REPLACE FUNCTION remove_vertex(vertex bigint) RETURNS void
LANGUAGE sql RETURN enqueue('remove_vertex', vertex::text);
COMMENT ON FUNCTION remove_vertex(bigint) IS
    'Queues the removal of a vertex and its edges, and strikes it from baskets.';

CREATE OR REPLACE FUNCTION remove_vertex(vertex uuid) RETURNS void
LANGUAGE sql RETURN enqueue('remove_vertex', vertex::text);
COMMENT ON FUNCTION remove_vertex(uuid) IS
    'Queues the removal of a vertex and its edges, and strikes it from baskets.';

CREATE OR REPLACE FUNCTION add_edge(source text, target text, weight double precision) RETURNS void
LANGUAGE sql RETURN enqueue('set_edge', source::text, target::text, weight);
COMMENT ON FUNCTION add_edge(text, text, double precision) IS
    'Queues setting the weight of an edge; the same as update_edge.';

CREATE OR REPLACE FUNCTION add_edge(source bigint, target bigint, weight double precision) RETURNS void
LANGUAGE sql RETURN enqueue('set_edge', source::text, target::text, weight);
COMMENT ON FUNCTION add_edge(bigint, bigint, double precision) IS
    'Queues setting the weight of an edge; the same as update_edge.';

CREATE OR REPLACE FUNCTION update_edge(source text, target text, weight double precision) RETURNS void
LANGUAGE sql RETURN enqueue('set_edge', source::text, target::text, weight);
COMMENT ON FUNCTION update_edge(text, text, double precision) IS
    'Queues setting the weight of an edge, which need not exist yet. Weight 0 means no edge.';

CREATE OR REPLACE FUNCTION update_edge(source bigint, target bigint, weight double precision) RETURNS void
LANGUAGE sql RETURN enqueue('set_edge', source::text, target::text, weight);
COMMENT ON FUNCTION update_edge(bigint, bigint, double precision) IS
    'Queues setting the weight of an edge, which need not exist yet. Weight 0 means no edge.';

CREATE OR REPLACE FUNCTION increment_edge(source text, target text, amount double precision) RETURNS void
LANGUAGE sql RETURN enqueue('increment_edge', source::text, target::text, amount);
COMMENT ON FUNCTION increment_edge(text, text, double precision) IS
    'Queues adding an amount, which may be negative, to the weight of an edge. The weight stops at 0.';

CREATE OR REPLACE FUNCTION increment_edge(source bigint, target bigint, amount double precision) RETURNS void
LANGUAGE sql RETURN enqueue('increment_edge', source::text, target::text, amount);
COMMENT ON FUNCTION increment_edge(bigint, bigint, double precision) IS
    'Queues adding an amount, which may be negative, to the weight of an edge. The weight stops at 0.';

CREATE OR REPLACE FUNCTION remove_edge(source text, target text) RETURNS void
LANGUAGE sql RETURN enqueue('remove_edge', source::text, target::text);
COMMENT ON FUNCTION remove_edge(text, text) IS
    'Queues the removal of an edge. Its vertices stay.';

CREATE OR REPLACE FUNCTION remove_edge(source bigint, target bigint) RETURNS void
LANGUAGE sql RETURN enqueue('remove_edge', source::text, target::text);
COMMENT ON FUNCTION remove_edge(bigint, bigint) IS
    'Queues the removal of an edge. Its vertices stay.';

CREATE OR REPLACE VIEW vertices AS
SELECT key FROM vertex_keys WHERE removed_in IS NULL;
COMMENT ON VIEW vertices IS 'Every vertex, as of the last update.';

CREATE OR REPLACE VIEW edges AS
SELECT source.key AS source, target.key AS target, edge.weight
FROM vertex_keys AS source
JOIN packed_edges AS packed ON packed.vertex = source.id
CROSS JOIN LATERAL unpack_edges(packed.data) AS edge
JOIN vertex_keys AS target ON target.id = edge.neighbour
-- A vertex with many edges also stores copies of its heaviest ones, in the parts that this leaves out.
WHERE packed.part >= 0 AND get_byte(packed.data, 1) = 0;
COMMENT ON VIEW edges IS 'Every edge, as of the last update. An undirected edge appears once from each end.';

CREATE OR REPLACE VIEW walks AS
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

CREATE OR REPLACE VIEW status AS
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
    (SELECT coalesce(sum(row_count), 0)::bigint FROM follow_skipped) + (SELECT count(*) FROM follow_message_copies WHERE unusable) AS unusable_rows,
    coalesce(state.built, state.settings) AS applied_settings,
    state.clock_held,
    state.late_baskets,
    state.late_messages,
    nullif(jsonb_strip_nulls(jsonb_build_object(
        'graph', (SELECT definition || jsonb_build_object('table', followed::text) FROM follow_state),
        'parents', (
            SELECT array_agg(DISTINCT parent::text)
            FROM (SELECT parents FROM follow_state UNION ALL SELECT parents FROM follow_message_state) AS tables, unnest(parents) AS parent
        ),
        'messages', (SELECT definition || jsonb_build_object('table', followed::text) FROM follow_message_state),
        'labels', (SELECT definition || jsonb_build_object('table', followed::text) FROM follow_label_state)
    )), '{}') AS followed
FROM state, (
    SELECT count(*) AS queued, min(queued_at) AS oldest_queued_at
    FROM (
        SELECT queued_at FROM delta UNION ALL SELECT noted_at FROM follow_notes
        UNION ALL SELECT noted_at FROM follow_label_notes UNION ALL SELECT noted_at FROM follow_message_notes
    ) AS waiting
) AS queue;
COMMENT ON VIEW status IS 'One row: the size of the graph (an undirected edge counts once), the queue and the settings.';
