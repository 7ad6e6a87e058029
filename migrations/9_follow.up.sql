-- The fixed parts of following a table. sql/follow.sql makes those that depend on the table.

-- Names a basket or a pair in follow_skipped. All rows with a NULL key share one name.
CREATE FUNCTION follow_bucket(source text, target text) RETURNS bigint LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN coalesce(hashtextextended(target COLLATE "C", hashtextextended(source COLLATE "C", 0)), 0);

-- The functions that were made for the table.
CREATE FUNCTION follow_functions() RETURNS SETOF regprocedure LANGUAGE sql STABLE SET search_path FROM CURRENT AS $$
    SELECT p.oid FROM pg_proc AS p JOIN pg_namespace AS n ON n.oid = p.pronamespace
    WHERE n.nspname = current_schema() AND p.proname IN ('follow_note', 'follow_refuse', 'follow_source', 'follow_target')
    ORDER BY p.proname
$$;

-- Dropping the functions takes their triggers along, and needs no right to the tables.
CREATE FUNCTION follow_end() RETURNS void LANGUAGE plpgsql SET search_path FROM CURRENT SET client_min_messages = warning AS $$
DECLARE
    made regprocedure;
BEGIN
    FOR made IN SELECT follow_functions() LOOP
        EXECUTE format('DROP FUNCTION %s CASCADE', made);
    END LOOP;
    DROP VIEW IF EXISTS follow_rows;
    ALTER TABLE follow_notes ALTER source TYPE text USING NULL, ALTER target TYPE text USING NULL;
    TRUNCATE follow_notes;
    DELETE FROM follow_skipped;
    DELETE FROM follow_state;
END
$$;

-- Waits for a running update, and makes sure that the first load will drop nothing by surprise.
CREATE FUNCTION follow_check(wanted jsonb, replace_graph boolean) RETURNS void LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    PERFORM FROM rrwd_version FOR UPDATE;
    IF NOT replace_graph AND NOT EXISTS (SELECT FROM follow_state WHERE definition = wanted) AND (
        EXISTS (SELECT FROM follow_state) OR EXISTS (SELECT FROM state WHERE vertices > 0)
        OR EXISTS (SELECT FROM delta WHERE op NOT IN ('add_message', 'remove_author'))
    ) THEN
        RAISE object_not_in_prerequisite_state USING MESSAGE = 'the graph has other data, which following would replace';
    END IF;
END
$$;

-- The role that makes the triggers may be neither the schema's owner nor the tables'. The triggers
-- get no more rights than the schema's owner has.
CREATE FUNCTION follow_start(wanted jsonb, followed regclass) RETURNS void LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    updater CONSTANT regrole := (SELECT relowner FROM pg_class WHERE oid = 'state'::regclass);
    made        regprocedure;
    table_owner regrole;
BEGIN
    IF (SELECT (settings -> 'hashtags')::boolean FROM state) THEN
        RAISE check_violation USING MESSAGE = 'hashtags feed this graph; turn that setting off first, or use another schema';
    END IF;
    INSERT INTO follow_state (definition, followed) VALUES (wanted, followed);
    EXECUTE format('GRANT SELECT ON follow_rows TO %s', updater);
    FOR made IN SELECT follow_functions() LOOP
        EXECUTE format('ALTER FUNCTION %s OWNER TO %s', made, updater);
    END LOOP;
    -- A new partition gets a copy of the triggers, for which its maker needs this right.
    FOR table_owner IN
        SELECT DISTINCT relowner FROM pg_trigger JOIN pg_class ON pg_class.oid = tgrelid
        WHERE tgfoid = 'follow_note'::regproc AND relkind = 'p'
    LOOP
        EXECUTE format('GRANT EXECUTE ON FUNCTION follow_note() TO %s', table_owner);
    END LOOP;
END
$$;
