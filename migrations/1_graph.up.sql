-- The private tables of the graph. docs/storage.md describes them.

CREATE TABLE state (
    only_row       boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    schema_name    text NOT NULL DEFAULT current_schema(), -- functions know the schema by this name
    settings       jsonb NOT NULL,
    built          jsonb, -- the settings that the stored walks follow; NULL before the first update
    load_directed  boolean, -- what the setting directed becomes once a followed table replaces the edges
    vertices       bigint NOT NULL DEFAULT 0,
    edges          bigint NOT NULL DEFAULT 0,
    baskets        bigint NOT NULL DEFAULT 0,
    update_id      bigint NOT NULL DEFAULT 0,
    changes_since  bigint NOT NULL DEFAULT 0, -- cluster_changes has every change after this update
    newest_event   timestamptz,
    last_update_at timestamptz
);
INSERT INTO state (settings) VALUES ('{}'); -- the program adds its defaults

CREATE TABLE vertex_keys (
    id         bigint PRIMARY KEY,
    added_in   bigint NOT NULL, -- an update's id
    removed_in bigint,          -- the row stays for as long as cluster_changes may name it
    pinned     boolean NOT NULL, -- added by name, so it outlives its baskets
    key        text NOT NULL
);
CREATE INDEX vertex_keys_removed ON vertex_keys (removed_in) WHERE removed_in IS NOT NULL;
-- This operator class compares bytes, yet serves = on a column of the default collation.
CREATE UNIQUE INDEX vertex_keys_key ON vertex_keys (key text_pattern_ops);

-- Each of these tables holds a list for each vertex, cut into parts of a few kilobytes at most.
DO $$
DECLARE
    name text;
BEGIN
    FOREACH name IN ARRAY ARRAY[
        'packed_edges', 'packed_incoming', 'packed_walks', 'packed_visits', 'packed_members',
        'packed_baskets', 'packed_holders', 'packed_similar', 'packed_similar_incoming', 'packed_popularity'
    ] LOOP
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
