-- The steps of an upgrade that a numbered migration cannot take, because they need the other files of
-- this folder to have been applied. They run whenever those do, so each must be safe to repeat.

-- The public functions depended on the enum of ops until they were replaced, so it can go only now.
DO $$
BEGIN
    IF EXISTS (SELECT FROM pg_proc WHERE proname = 'enqueue' AND proargtypes[0] = to_regtype('change')) THEN
        DROP FUNCTION enqueue(change, text, text, double precision, text[], timestamptz, text);
        BEGIN
            DROP TYPE change;
        EXCEPTION WHEN dependent_objects_still_exist THEN
            -- The user has a column of this type, such as in a copy of rejected, so the type stays.
        END;
    END IF;
END
$$;

-- A graph that follows a table already gets what follow_start would give it today.
UPDATE follow_state SET names = names || ARRAY(SELECT name FROM follow_tables() WHERE name <> ALL (names)),
    parents = ARRAY(SELECT relation FROM follow_tables() WHERE relation <> followed ORDER BY name);
SELECT follow_guard_queue() WHERE to_regproc('follow_refuse') IS NOT NULL;
DO $$
BEGIN
    IF to_regclass('follow_rows') IS NOT NULL AND to_regproc('follow_note') IS NOT NULL AND to_regclass('follow_all_rows') IS NULL THEN
        PERFORM follow_complete_views();
    END IF;
EXCEPTION WHEN insufficient_privilege OR null_value_not_allowed THEN
    -- Another role made the view, or a trigger is gone. Updates then use follow_rows as it is.
END
$$;
