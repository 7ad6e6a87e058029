-- name: clear_labels
DELETE FROM {schema}.vertex_labels;
