-- name: clear_labels
DELETE FROM {schema}.vertex_labels;

-- name: set_labels
SELECT count({schema}.set_label(vertex, label)) FROM unnest($1::text[], $2::text[]) AS given (vertex, label);

-- name: labels
SELECT vertex, label FROM {schema}.labels ORDER BY vertex COLLATE "C";

-- name: labels_of
SELECT vertex, label FROM {schema}.labels WHERE vertex = ANY ($1);

-- name: labels_like
SELECT name, vertex, label FROM unnest($1::text[]) AS name, {schema}.labels_like(name) ORDER BY vertex COLLATE "C";

-- name: search
SELECT vertex, coalesce(label, ''), total FROM {schema}.search($1, $2);
