-- The private tables of the graph. docs/storage.md describes them.

CREATE TABLE state (
    only_row       boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    settings       jsonb NOT NULL,
    built          jsonb, -- the settings that the stored walks follow; NULL before the first update
    vertices       bigint NOT NULL DEFAULT 0,
    edges          bigint NOT NULL DEFAULT 0,
    last_update_at timestamptz
);
INSERT INTO state (settings) VALUES ('{"walks": 10, "seed": 1, "directed": false, "min_level": 5}');

CREATE TABLE vertex_keys (
    id  bigint PRIMARY KEY,
    key text NOT NULL
);
-- This operator class compares bytes, yet serves = on a column of the default collation.
CREATE UNIQUE INDEX vertex_keys_key ON vertex_keys (key text_pattern_ops);

-- Each of these tables holds a list for each vertex, cut into parts of a few kilobytes at most.
DO $$
DECLARE
    name text;
BEGIN
    FOREACH name IN ARRAY '{packed_edges,packed_incoming,packed_walks,packed_visits,packed_members}'::text[] LOOP
        -- Free space in each page lets most updates leave the index alone. Hashes do not compress.
        EXECUTE format($ddl$
            CREATE TABLE %1$I (
                vertex bigint,
                part   integer,
                data   bytea NOT NULL,
                PRIMARY KEY (vertex, part)
            ) WITH (fillfactor = 80, toast_tuple_target = 8160, autovacuum_vacuum_scale_factor = 0.1);
            ALTER TABLE %1$I
                ALTER data SET STORAGE EXTERNAL,
                ALTER data SET STATISTICS 0,
                ALTER part SET STATISTICS 10,
                ALTER vertex SET STATISTICS 10
        $ddl$, name);
    END LOOP;
END
$$;
