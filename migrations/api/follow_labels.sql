-- Following a table of labels. sql/follow_labels.sql makes the view follow_label_rows, the triggers and the
-- functions that depend on the table. Printed SQL calls these functions, so they must go on working.

-- Stops following. Dropping a function drops its triggers too, and needs no rights on their tables.
CREATE OR REPLACE FUNCTION follow_label_end() RETURNS void LANGUAGE plpgsql SET search_path FROM CURRENT SET client_min_messages = warning AS $$
DECLARE
    made regprocedure;
BEGIN
    FOR made IN
        SELECT p.oid FROM pg_proc AS p JOIN pg_namespace AS n ON n.oid = p.pronamespace
        WHERE n.nspname = current_schema() AND p.proname IN ('follow_label_note', 'follow_label_key')
    LOOP
        EXECUTE format('DROP FUNCTION %s CASCADE', made);
    END LOOP;
    DROP VIEW IF EXISTS follow_label_rows;
    DELETE FROM follow_label_state;
    IF FOUND THEN
        DROP TRIGGER follow_label_guard ON vertex_labels;
        DROP TRIGGER follow_label_guard ON label_writes;
        ALTER TABLE follow_label_notes ALTER key TYPE text USING NULL;
        TRUNCATE follow_label_notes;
    END IF;
END
$$;

-- Waits for a running update. Then it raises an error if following would replace labels unasked.
CREATE OR REPLACE FUNCTION follow_label_check(wanted jsonb, replace_labels boolean) RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    PERFORM FROM rrwd_version FOR UPDATE;
    IF NOT replace_labels AND NOT EXISTS (SELECT FROM follow_label_state WHERE definition = wanted)
        AND (EXISTS (SELECT FROM follow_label_state) OR EXISTS (SELECT FROM vertex_labels))
    THEN
        RAISE object_not_in_prerequisite_state USING MESSAGE = 'the graph has other labels, which following would replace';
    END IF;
END
$$;

-- Keeps all but an update from writing labels, which the next load of the table would undo. Clearing the
-- graph or removing a vertex still succeeds, and leaves the labels to their table.
CREATE OR REPLACE FUNCTION follow_label_guard() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF current_setting('rrwd.following', true) = 'on' THEN
        RETURN CASE TG_OP WHEN 'DELETE' THEN OLD ELSE NEW END;
    ELSIF TG_OP = 'DELETE' THEN
        RETURN NULL;
    END IF;
    RAISE check_violation USING MESSAGE = 'this graph follows a table of labels, so it refuses other labels; write to the table';
END
$$;

-- Records that the graph follows a table of labels, once follow_label_rows and the table's triggers exist.
-- The caller may be any role, so the functions go to the schema's owner, whose rights the triggers use.
CREATE OR REPLACE FUNCTION follow_label_start(wanted jsonb, followed regclass) RETURNS void LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    updater CONSTANT regrole := (SELECT relowner FROM pg_class WHERE oid = 'state'::regclass);
BEGIN
    INSERT INTO follow_label_state (definition, followed, names)
    VALUES (wanted, followed, ARRAY(SELECT name FROM follow_tables('follow_label_rows')));
    CREATE TRIGGER follow_label_guard BEFORE INSERT OR UPDATE OR DELETE ON vertex_labels FOR EACH ROW EXECUTE FUNCTION follow_label_guard();
    CREATE TRIGGER follow_label_guard INSTEAD OF INSERT ON label_writes FOR EACH ROW EXECUTE FUNCTION follow_label_guard();
    EXECUTE format('GRANT SELECT ON follow_label_rows TO %s', updater);
    EXECUTE format('ALTER FUNCTION follow_label_key OWNER TO %s', updater);
    EXECUTE format('ALTER FUNCTION follow_label_note OWNER TO %s', updater);
    -- A new partition gets a copy of the triggers, for which its maker needs this right.
    IF (SELECT relkind = 'p' FROM pg_class WHERE oid = followed) THEN
        EXECUTE format('GRANT EXECUTE ON FUNCTION follow_label_note() TO %s', (SELECT relowner::regrole FROM pg_class WHERE oid = followed));
    END IF;
END
$$;

CREATE OR REPLACE TRIGGER follow_skip_on_subscriber BEFORE INSERT ON follow_label_notes
FOR EACH ROW WHEN (pg_trigger_depth() > 0) EXECUTE FUNCTION follow_skip_on_subscriber();
ALTER TABLE follow_label_notes ENABLE REPLICA TRIGGER follow_skip_on_subscriber;
