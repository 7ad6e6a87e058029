-- Following a table of messages. sql/follow_messages.sql makes the view follow_message_rows, the triggers and the
-- functions that depend on the table. Printed SQL calls these functions, so they must go on working.

-- Lists the functions that were made for the table.
CREATE OR REPLACE FUNCTION follow_message_functions() RETURNS SETOF regprocedure LANGUAGE sql STABLE SET search_path FROM CURRENT AS $$
    SELECT p.oid FROM pg_proc AS p JOIN pg_namespace AS n ON n.oid = p.pronamespace
    WHERE n.nspname = current_schema() AND p.proname ~ '^follow_message_(note|refuse|source|parent_key|keys)$'
    ORDER BY p.proname
$$;

-- Drops the triggers and views. Dropping a function drops its triggers too, and needs no rights on their tables.
CREATE OR REPLACE FUNCTION follow_message_end() RETURNS void LANGUAGE plpgsql SET search_path FROM CURRENT SET client_min_messages = warning AS $$
DECLARE
    made regprocedure;
BEGIN
    FOR made IN SELECT follow_message_functions() LOOP
        EXECUTE format('DROP FUNCTION %s CASCADE', made);
    END LOOP;
    DROP VIEW IF EXISTS follow_message_rows, follow_message_children;
    DELETE FROM follow_message_state;
    IF FOUND THEN
        ALTER TABLE follow_message_notes ALTER source TYPE text USING NULL, ALTER target TYPE text USING NULL;
        TRUNCATE follow_message_notes;
    END IF;
END
$$;

-- Raises an error if following would replace messages unasked, or else records that the graph follows the table, in place
-- of any other.
CREATE OR REPLACE FUNCTION follow_message_begin(wanted jsonb, followed regclass, replace_messages boolean) RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    replaces boolean;
BEGIN
    SELECT s.replaces INTO replaces FROM follow_message_state AS s WHERE definition = wanted AND NOT replace_messages;
    IF NOT FOUND THEN
        replaces := EXISTS (SELECT FROM follow_message_state) OR EXISTS (SELECT FROM crowd_state WHERE clock IS NOT NULL)
            OR EXISTS (SELECT FROM crowd_inbox) OR EXISTS (SELECT FROM delta WHERE op = 'add_message');
        IF replaces AND NOT replace_messages THEN
            RAISE object_not_in_prerequisite_state USING MESSAGE = 'the graph has other messages, which following would replace';
        END IF;
    END IF;
    PERFORM follow_message_end();
    INSERT INTO follow_message_state VALUES (true, wanted, followed, '{}', NULL, '{}', replaces);
END
$$;

-- Completes the record, once follow_message_rows and the triggers exist. The caller may be any role, so the functions
-- go to the schema's owner, whose rights the triggers use.
CREATE OR REPLACE FUNCTION follow_message_start() RETURNS void LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    updater CONSTANT regrole := (SELECT relowner FROM pg_class WHERE oid = 'state'::regclass);
    made    text;
BEGIN
    UPDATE follow_message_state SET names = ARRAY(SELECT name FROM follow_tables('follow_message_rows')),
        parents = ARRAY(SELECT relation FROM follow_tables('follow_message_rows') WHERE relation <> followed ORDER BY name);
    FOR made IN
        SELECT format('ALTER FUNCTION %s OWNER TO %s', f, updater) FROM follow_message_functions() AS f
        UNION ALL
        SELECT format('GRANT SELECT ON %s TO %s', name, updater)
        FROM unnest(ARRAY['follow_message_rows', 'follow_message_children']) AS name WHERE to_regclass(name) IS NOT NULL
        UNION ALL
        -- A new partition gets a copy of the triggers, for which its maker needs this right.
        SELECT DISTINCT format('GRANT EXECUTE ON FUNCTION follow_message_note() TO %s', relowner::regrole)
        FROM pg_trigger JOIN pg_class ON pg_class.oid = tgrelid WHERE tgfoid = 'follow_message_note'::regproc AND relkind = 'p'
    LOOP
        EXECUTE made;
    END LOOP;
END
$$;

-- Says whether the row with a key meets the user's condition, or returns NULL if the condition raises an error on it.
CREATE OR REPLACE FUNCTION follow_message_meets(anyelement) RETURNS boolean LANGUAGE plpgsql STABLE
SET search_path FROM CURRENT SET enable_seqscan = off SET enable_nestloop = on AS $$
BEGIN
    RETURN (SELECT meets FROM follow_message_rows WHERE key = $1);
EXCEPTION
    -- These errors are not the row's fault, so they must fail the update.
    WHEN transaction_rollback OR syntax_error_or_access_rule_violation OR insufficient_resources
        OR object_not_in_prerequisite_state OR operator_intervention OR system_error OR internal_error THEN RAISE;
    WHEN OTHERS THEN RETURN NULL;
END
$$;

CREATE OR REPLACE TRIGGER follow_skip_on_subscriber BEFORE INSERT ON follow_message_notes
FOR EACH ROW WHEN (pg_trigger_depth() > 0) EXECUTE FUNCTION follow_skip_on_subscriber();
ALTER TABLE follow_message_notes ENABLE REPLICA TRIGGER follow_skip_on_subscriber;
