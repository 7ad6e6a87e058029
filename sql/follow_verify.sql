-- Comparing the graph with the followed table. The queries with {{actions}} are Go templates.

-- name: follow_waiting
WITH notes AS (
    SELECT source, target FROM {schema}.follow_notes WHERE parent IS NULL
    {{- if .NotesParents}} UNION ALL TABLE {schema}.follow_children{{end}}
), {{template "touched" .}}
SELECT source, target FROM touched WHERE source IS NOT NULL AND target IS NOT NULL;

-- name: follow_table_items
SELECT source, target, min(min(at)) OVER (PARTITION BY source), max(max(weight)) OVER (PARTITION BY source)::integer
FROM {{template "rows" .}} AS r WHERE usable GROUP BY 1, 2;

-- name: follow_table_edges
SELECT {{if .BothWays}}least(source, target), greatest(source, target){{else}}source, target{{end}}, array_agg(weight)
FROM {{template "rows" .}} AS r WHERE usable GROUP BY 1, 2;

-- name: follow_table_vertices
SELECT DISTINCT key FROM {{template "rows" .}} AS r, LATERAL (VALUES (source), (target)) AS ends (key) WHERE usable;

-- name: follow_stored_baskets
SELECT vertex, part, data FROM {schema}.packed_baskets;
