-- Following a table. These functions are the same for every table; sql/follow_ddl.sql makes the view
-- follow_rows, the triggers and the functions that depend on the table. Users keep the output of
-- 'follow --print-sql' in their own migrations, so whatever it has ever called must go on working.

-- Returns the hash under which follow_skipped keeps a basket or a pair. Rows with a NULL key all get 0.
CREATE OR REPLACE FUNCTION follow_bucket(source text, target text) RETURNS bigint LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN coalesce(hashtextextended(target COLLATE "C", hashtextextended(source COLLATE "C", 0)), 0);

-- Lists the functions that were made for the followed table.
CREATE OR REPLACE FUNCTION follow_functions() RETURNS SETOF regprocedure LANGUAGE sql STABLE SET search_path FROM CURRENT AS $$
    SELECT p.oid FROM pg_proc AS p JOIN pg_namespace AS n ON n.oid = p.pronamespace
    WHERE n.nspname = current_schema() AND p.proname IN (
        'follow_note', 'follow_refuse', 'follow_source', 'follow_target', 'follow_parent_key', 'follow_keys', 'follow_condition', 'follow_meets')
    ORDER BY p.proname
$$;

-- Stops following. Dropping a function drops its triggers too, and needs no rights on their tables.
CREATE OR REPLACE FUNCTION follow_end() RETURNS void LANGUAGE plpgsql SET search_path FROM CURRENT SET client_min_messages = warning AS $$
DECLARE
    made regprocedure;
BEGIN
    FOR made IN SELECT follow_functions() LOOP
        EXECUTE format('DROP FUNCTION %s CASCADE', made);
    END LOOP;
    DROP VIEW IF EXISTS follow_rows, follow_all_rows, follow_referenced, follow_children;
    ALTER TABLE follow_notes ALTER source TYPE text USING NULL, ALTER target TYPE text USING NULL;
    TRUNCATE follow_notes;
    DELETE FROM follow_skipped;
    DELETE FROM follow_state;
END
$$;

-- Lists the tables that a view reads, each with the columns that it reads. The key is the first
-- column that the triggers copy to follow_notes.
CREATE OR REPLACE FUNCTION follow_tables(view_name text DEFAULT 'follow_rows') RETURNS TABLE (relation regclass, name text, columns text[], key text)
LANGUAGE sql STABLE ROWS 3 SET search_path FROM CURRENT AS $$
    SELECT c.oid, format('%s.%I', c.relnamespace::regnamespace, c.relname), array_agg(DISTINCT quote_ident(a.attname)),
        min(quote_ident(a.attname)) FILTER (WHERE a.attnum IN (
            SELECT tgattr[0] FROM pg_trigger WHERE tgrelid = c.oid AND tgfoid = to_regproc('follow_note')))
    FROM pg_rewrite AS r
    JOIN pg_depend AS d ON d.classid = 'pg_rewrite'::regclass AND d.objid = r.oid AND d.refclassid = 'pg_class'::regclass
    JOIN pg_class AS c ON c.oid = d.refobjid AND c.oid <> r.ev_class
    JOIN pg_attribute AS a ON a.attrelid = c.oid AND a.attnum = d.refobjsubid
    WHERE r.ev_class = to_regclass(view_name)
    GROUP BY c.oid, c.relnamespace, c.relname
$$;

-- Adds to follow_rows the column due, which is when a row that is dated too far ahead becomes usable.
-- It also makes the view follow_all_rows, which has every row of the table. Its column meets says
-- whether the row meets the user's condition, and is NULL if the condition raises an error.
-- Both are made from the text of follow_rows, so that SQL which an earlier release printed gets them too.
-- The caller may be any role, so the functions go to the schema's owner, whose rights the triggers use.
-- The arguments are the joins of follow_rows: each one's quoted alias, and its table.
CREATE OR REPLACE FUNCTION follow_complete_views(aliases text[] DEFAULT '{}', parents regclass[] DEFAULT '{}') RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    here       CONSTANT text := quote_ident(current_schema());
    updater    CONSTANT regrole := (SELECT relowner FROM pg_class WHERE oid = 'state'::regclass);
    main       record;
    referenced record;
    made       text;
    query      text;
    columns    text;
    source     text;
    condition  text;
    row_time   text;
    alias      text;
    joined     record;
    meets      text := 'true';
BEGIN
    SELECT t.*, relname INTO main FROM follow_tables() AS t JOIN follow_state ON relation = followed JOIN pg_class ON oid = relation;

    -- PostgreSQL prints NULLIF and the like without the schema of their operator, so that must be on the path.
    PERFORM set_config('search_path', concat_ws(', ', here, string_agg(DISTINCT oprnamespace::regnamespace::text, ', '), 'pg_temp'), true)
    FROM pg_rewrite AS r
    JOIN pg_depend ON classid = 'pg_rewrite'::regclass AND objid = r.oid AND refclassid = 'pg_operator'::regclass
    JOIN pg_operator AS o ON o.oid = refobjid
    WHERE ev_class = 'follow_rows'::regclass;

    query := rtrim(pg_get_viewdef('follow_rows'::regclass), ';');
    columns := split_part(query, E'\n   FROM ', 1);
    source := substr(query, length(columns) + 1);
    condition := substring(source FROM E'\n  WHERE (.*)');
    row_time := coalesce(substring(columns FROM E'WHEN [(]([^\n]*) <= [(]now[(][)]'), 'NULL::timestamptz');
    columns := columns || format($due$,
        CASE WHEN %1$s > now() + interval '24 hours' AND %1$s < timestamptz '9999-01-01 00:00+00'
        THEN (%1$s)::timestamptz - interval '24 hours' END AS due$due$, row_time);
    EXECUTE 'CREATE OR REPLACE VIEW follow_rows AS' || columns || source;

    -- This finds the table of the subquery. The name of a parent may be the beginning of its name.
    SELECT t.* INTO referenced FROM follow_tables() AS t
    WHERE relation <> main.relation AND strpos(condition, format('FROM %s', relation)) > 0
    ORDER BY length(relation::text) DESC LIMIT 1;
    IF referenced.relation IS NOT NULL THEN
        -- The subquery sees only the basket's own row, so that a bad row there spoils no other basket.
        EXECUTE format('CREATE VIEW follow_referenced AS SELECT %s FROM %s', array_to_string(referenced.columns, ', '), referenced.name);
        EXECUTE format('GRANT SELECT ON follow_referenced TO %s', updater);
        alias := substring(condition FROM '[(] SELECT ([^."]+|"[^"]+")[.]');
        condition := replace(
            replace(condition, format('FROM %s %s', referenced.relation, alias), format('FROM %s', referenced.relation)),
            format('FROM %s', referenced.relation),
            format('FROM (SELECT * FROM follow_referenced WHERE %s = ($1).%s OFFSET 0) AS %s', referenced.key, main.key, alias));
    END IF;
    IF condition IS NOT NULL THEN
        -- The functions take a row of the table and one of each parent.
        SELECT string_agg(t.name, ', ' ORDER BY place) AS types,
            string_agg('$' || place, ', ' ORDER BY place) AS parameters,
            string_agg(given.alias || '.*', ', ' ORDER BY place) AS arguments,
            string_agg(format('(SELECT ($%s).%s) AS %s', place, array_to_string(t.columns, format(', ($%s).', place)), given.alias), ', ') AS tables
        INTO joined
        FROM unnest(quote_ident(main.relname) || aliases, main.relation || parents) WITH ORDINALITY AS given (alias, relation, place)
        JOIN follow_tables() AS t USING (relation);
        EXECUTE format('CREATE FUNCTION follow_condition(%s) RETURNS boolean LANGUAGE sql STABLE RETURN (SELECT %s FROM %s)',
            joined.types, condition, joined.tables);
        EXECUTE format('CREATE FUNCTION follow_meets(%s) RETURNS boolean LANGUAGE plpgsql STABLE AS %L', joined.types, format($body$
            BEGIN
                RETURN %s.follow_condition(%s) IS TRUE;
            EXCEPTION
                -- These errors are not the row's fault, so they must fail the update.
                WHEN transaction_rollback OR syntax_error_or_access_rule_violation OR insufficient_resources
                    OR object_not_in_prerequisite_state OR operator_intervention OR system_error OR internal_error THEN RAISE;
                WHEN OTHERS THEN RETURN NULL;
            END
        $body$, here, joined.parameters));
        meets := format('follow_meets(%s)', joined.arguments);
    END IF;
    EXECUTE format('CREATE VIEW follow_all_rows AS %s, %s AS meets %s', columns, meets, split_part(source, E'\n  WHERE ', 1));
    EXECUTE format('GRANT SELECT ON follow_rows, follow_all_rows TO %s', updater);
    IF to_regclass('follow_children') IS NOT NULL THEN
        EXECUTE format('GRANT SELECT ON follow_children TO %s', updater);
    END IF;
    FOR made IN SELECT follow_functions() LOOP
        EXECUTE format('ALTER FUNCTION %s OWNER TO %s', made, updater);
    END LOOP;
END
$$;

-- Waits for a running update. Then it raises an error if following would replace data unasked, or
-- if the settings do not allow it.
CREATE OR REPLACE FUNCTION follow_check(wanted jsonb, replace_graph boolean) RETURNS void LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    PERFORM FROM rrwd_version FOR UPDATE;
    IF NOT replace_graph AND EXISTS (SELECT FROM follow_state WHERE definition = wanted) THEN
        RETURN;
    END IF;
    IF NOT replace_graph AND (
        EXISTS (SELECT FROM follow_state) OR EXISTS (SELECT FROM state WHERE vertices > 0)
        OR EXISTS (SELECT FROM delta WHERE change_kind(op) <> 'messages')
    ) THEN
        RAISE object_not_in_prerequisite_state USING MESSAGE = 'the graph has other data, which following would replace';
    END IF;
    IF wanted ? 'basket' AND NOT wanted ? 'time' AND (SELECT settings ->> 'max_age' <> 'off' FROM state) THEN
        RAISE check_violation USING MESSAGE = 'max_age needs the age of each row; name a time column, or turn that setting off';
    END IF;
    UPDATE state SET follow_loaded = false;
END
$$;

-- Makes the queue refuse changes to the graph, which the next load of the table would undo. An update
-- sets rrwd.following while it queues the table's own rows.
CREATE OR REPLACE FUNCTION follow_guard_queue() RETURNS void LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    CREATE OR REPLACE TRIGGER follow_refuse BEFORE INSERT ON delta FOR EACH ROW
    WHEN (change_kind(NEW.op) <> 'messages' AND current_setting('rrwd.following', true) IS DISTINCT FROM 'on')
    EXECUTE FUNCTION follow_refuse();
END
$$;

-- Records that the graph follows a table, once follow_rows and the table's triggers exist.
CREATE OR REPLACE FUNCTION follow_start(wanted jsonb, followed regclass, aliases text[] DEFAULT '{}', parents regclass[] DEFAULT '{}')
RETURNS void LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    table_owner regrole;
BEGIN
    IF (SELECT (settings -> 'hashtags')::boolean FROM state) THEN
        RAISE check_violation USING MESSAGE = 'hashtags feed this graph; turn that setting off first, or use another schema';
    END IF;
    INSERT INTO follow_state (definition, followed, names, parents)
    VALUES (wanted, followed, ARRAY(SELECT name FROM follow_tables()),
        ARRAY(SELECT relation FROM follow_tables() WHERE relation <> followed ORDER BY name));
    PERFORM follow_guard_queue();
    PERFORM follow_complete_views(aliases, parents);
    -- A new partition gets a copy of the triggers, for which its maker needs this right.
    FOR table_owner IN
        SELECT DISTINCT relowner FROM pg_trigger JOIN pg_class ON pg_class.oid = tgrelid
        WHERE tgfoid = 'follow_note'::regproc AND relkind = 'p'
    LOOP
        EXECUTE format('GRANT EXECUTE ON FUNCTION follow_note() TO %s', table_owner);
    END LOOP;
END
$$;

-- After a plain ENABLE TRIGGER, the triggers no longer fire for replicated writes. This makes them fire
-- again on the tables that the caller owns, since only an owner may.
CREATE OR REPLACE FUNCTION follow_enable_always() RETURNS void LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    statement text;
BEGIN
    FOR statement IN
        SELECT format('ALTER TABLE %s ENABLE ALWAYS TRIGGER %I', tgrelid::regclass, tgname)
        FROM pg_trigger JOIN pg_class ON pg_class.oid = tgrelid
        WHERE tgfoid IN (to_regproc('follow_note'), to_regproc('follow_label_note'), to_regproc('follow_message_note'))
            AND tgenabled = 'O' AND pg_has_role(relowner, 'USAGE')
        ORDER BY tgparentid
    LOOP
        EXECUTE statement;
    END LOOP;
END
$$;

-- A logical replica of the graph receives the publisher's follow_notes. No update runs there, so the
-- rows that its own triggers add would pile up. This drops them.
CREATE OR REPLACE FUNCTION follow_skip_on_subscriber() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RETURN CASE WHEN NOT EXISTS (SELECT FROM pg_catalog.pg_subscription_rel WHERE srrelid = TG_RELID) THEN NEW END;
END
$$;
CREATE OR REPLACE TRIGGER follow_skip_on_subscriber BEFORE INSERT ON follow_notes
FOR EACH ROW WHEN (pg_trigger_depth() > 0) EXECUTE FUNCTION follow_skip_on_subscriber();
ALTER TABLE follow_notes ENABLE REPLICA TRIGGER follow_skip_on_subscriber;
