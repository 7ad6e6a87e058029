-- Labels are names for keys. No result depends on them, so they are written at once and not queued.

CREATE OR REPLACE VIEW labels AS
SELECT vertex, label FROM vertex_labels;
COMMENT ON VIEW labels IS 'The name of each key that has one. The key need not be a vertex.';

-- INSERT on delta is all that a writer has. So every role may insert into this view, whose first trigger
-- checks for that right, and whose second writes the label with the owner's rights.
CREATE OR REPLACE VIEW label_writes AS
SELECT NULL::text AS vertex, NULL::text AS label WHERE false;
GRANT INSERT ON label_writes TO PUBLIC;

CREATE OR REPLACE FUNCTION check_label() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    IF NOT has_table_privilege('delta', 'INSERT') THEN
        RAISE insufficient_privilege USING MESSAGE = 'permission denied: setting a label needs INSERT on the table delta';
    ELSIF (octet_length(NEW.vertex) BETWEEN 1 AND 1024) IS NOT TRUE THEN
        RAISE check_violation USING MESSAGE = format('a key must have 1 to 1024 bytes: set_label(%L)', left(NEW.vertex, 60));
    ELSIF octet_length(NEW.label) > 1024 THEN
        RAISE check_violation USING MESSAGE = format('a label must have at most 1024 bytes: set_label(%L)', left(NEW.vertex, 60));
    END IF;
    RETURN NEW;
END
$$;
CREATE OR REPLACE TRIGGER check_label INSTEAD OF INSERT ON label_writes FOR EACH ROW EXECUTE FUNCTION check_label();

CREATE OR REPLACE FUNCTION store_label() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT AS $$
BEGIN
    -- A restore without grants lets any role put this function on a table of its own.
    IF TG_RELID <> 'label_writes'::regclass THEN
        RAISE insufficient_privilege;
    ELSIF NEW.label <> '' THEN
        INSERT INTO vertex_labels (vertex, label) VALUES (NEW.vertex, NEW.label)
        ON CONFLICT (vertex) DO UPDATE SET label = excluded.label, position = excluded.position;
    ELSE
        DELETE FROM vertex_labels WHERE vertex = NEW.vertex;
    END IF;
    RETURN NEW;
END
$$;
CREATE OR REPLACE TRIGGER store_label INSTEAD OF INSERT ON label_writes FOR EACH ROW EXECUTE FUNCTION store_label();

CREATE OR REPLACE FUNCTION set_label(vertex text, label text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO {schema}.label_writes VALUES (vertex, label);
END
$$;
COMMENT ON FUNCTION set_label(text, text) IS
    'Names a key, with no need for an update. NULL or an empty label removes the name.';

CREATE OR REPLACE FUNCTION set_label(vertex bigint, label text) RETURNS void
LANGUAGE sql RETURN set_label(vertex::text, label);
COMMENT ON FUNCTION set_label(bigint, text) IS
    'Names a key, with no need for an update. NULL or an empty label removes the name.';

CREATE OR REPLACE FUNCTION set_label(vertex uuid, label text) RETURNS void
LANGUAGE sql RETURN set_label(vertex::text, label);
COMMENT ON FUNCTION set_label(uuid, text) IS
    'Names a key, with no need for an update. NULL or an empty label removes the name.';

-- Deletes the label of a vertex whose removal an update has taken from this position of the queue.
CREATE OR REPLACE FUNCTION erase_label(removed text, queued bigint) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM {schema}.vertex_labels WHERE vertex = removed AND position < queued;
END
$$;

-- Returns a query for all the words of a text, each followed by a flag such as ':*', or NULL if it has none.
CREATE OR REPLACE FUNCTION search_query(phrase text, flag text) RETURNS tsquery LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN (SELECT string_agg(DISTINCT '''' || word || '''' || flag, '&')::tsquery FROM unnest(search_words(left(phrase, 1024))) AS word);

-- The conditions repeat the expressions of the indexes, and the settings leave the planner no other way.
-- Compiling a plan or starting workers would take longer than most searches do.
CREATE OR REPLACE FUNCTION search(words text, n integer DEFAULT 10) RETURNS TABLE (vertex text, label text, total bigint)
LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE ROWS 10
SET search_path FROM CURRENT SET enable_seqscan = off SET enable_hashjoin = off SET enable_mergejoin = off
SET jit = off SET max_parallel_workers_per_gather = 0 AS $$
DECLARE
    asked    CONSTANT text[] := search_words(left(words, 1024));
    prefixes CONSTANT tsquery := search_query(words, ':*');
    start    CONSTANT text := nullif(array_to_string(asked, '-'), '');
BEGIN
    RETURN QUERY
    WITH keys AS MATERIALIZED (
        SELECT key FROM vertex_keys WHERE removed_in IS NULL AND (
            key = $1
            OR key ~>=~ start AND key ~<~ (start || chr(1114111))
            OR array_to_tsvector(search_words(key)) @@ prefixes AND key COLLATE "C" !~ '^([0-9]+|[0-9a-f]{8}-[-0-9a-f]{27})$')
    ), found AS (
        SELECT l.vertex, l.label, l.words FROM vertex_labels AS l
        WHERE l.vertex = $1 OR l.label = $1 OR array_to_tsvector(search_words(l.vertex) || l.words) @@ prefixes
        UNION ALL
        SELECT key, NULL, search_words(key) FROM keys WHERE NOT EXISTS (SELECT FROM vertex_labels AS l WHERE l.vertex = key)
    )
    SELECT f.vertex, f.label, count(*) OVER () FROM found AS f
    ORDER BY f.vertex <> $1, f.words <> asked, NOT f.words @> asked, length(coalesce(f.label, f.vertex)), f.vertex COLLATE "C"
    LIMIT n;
END
$$;
COMMENT ON FUNCTION search(text, integer) IS
    'The first n keys whose key and label have words that begin with these, in any order and case, and the number of all such keys.';

-- Lists the labels that a text may mean: none if it is a key, or else those that are spelled with the same words.
CREATE OR REPLACE FUNCTION labels_like(name text) RETURNS TABLE (vertex text, label text)
LANGUAGE plpgsql STABLE PARALLEL SAFE ROWS 1 SET search_path FROM CURRENT SET enable_seqscan = off
SET jit = off SET max_parallel_workers_per_gather = 0 AS $$
BEGIN
    IF NOT EXISTS (SELECT FROM vertex_keys WHERE key = name) AND NOT EXISTS (SELECT FROM vertex_labels AS l WHERE l.vertex = name) THEN
        RETURN QUERY
        SELECT l.vertex, l.label FROM vertex_labels AS l
        WHERE l.label = name OR array_to_tsvector(search_words(l.vertex) || l.words) @@ search_query(name, '') AND l.words = search_words(name);
    END IF;
END
$$;
