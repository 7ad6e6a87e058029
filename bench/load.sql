-- Yardstick L: an edge file into a plain table, with the two indexes that a graph needs.
--
--   psql -v schema=NAME -f load.sql < edges.csv
\set ON_ERROR_STOP on
SET search_path = :"schema";
CREATE TABLE plain_edges (source bigint, target bigint, weight double precision);
\copy plain_edges FROM pstdin WITH (FORMAT csv, HEADER)
ALTER TABLE plain_edges ADD PRIMARY KEY (source, target);
CREATE INDEX ON plain_edges (target);
