-- The tables of the ranking, during an update.

-- name: baskets_of
SELECT vertex, data FROM {schema}.packed_baskets WHERE vertex = ANY ($1);

-- name: newest_baskets
SELECT vertex, data FROM {schema}.packed_baskets ORDER BY {schema}.int8_at(data, 0, 8) DESC, vertex DESC LIMIT $1;

-- name: companions_of
SELECT vertex, sales, evidence, members, points FROM {schema}.companions WHERE vertex = ANY ($1);

-- name: companions_between
SELECT vertex, sales, evidence, members, points FROM {schema}.companions WHERE vertex BETWEEN $1 AND $2;

-- name: put_companions
INSERT INTO {schema}.companions VALUES ($1, $2, $3, $4, $5)
ON CONFLICT (vertex) DO UPDATE SET sales = excluded.sales, evidence = excluded.evidence, members = excluded.members, points = excluded.points;

-- name: delete_companions
DELETE FROM {schema}.companions WHERE vertex = ANY ($1);

-- name: has_bestsellers
SELECT EXISTS (SELECT FROM {schema}.bestsellers WHERE baskets = $1 AND members = $2 AND points = $3);

-- name: put_bestsellers
INSERT INTO {schema}.bestsellers (baskets, members, points) VALUES ($1, $2, $3)
ON CONFLICT (only_row) DO UPDATE SET baskets = excluded.baskets, members = excluded.members, points = excluded.points;

-- name: clear_ranking
DELETE FROM {schema}.companions;
DELETE FROM {schema}.bestsellers;

-- name: analyze_ranking
ANALYZE (SKIP_LOCKED) {schema}.companions;
