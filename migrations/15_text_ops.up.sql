-- Ops become text, because a migration cannot use a value that it has just added to an enum.

-- The hash of the files in api/, as they were last applied.
ALTER TABLE state ADD api_hash text NOT NULL DEFAULT '';

-- The check and the trigger depend on the enum, and api/ makes them again.
ALTER TABLE delta DROP CONSTRAINT valid_change;
DROP TRIGGER IF EXISTS follow_refuse ON delta;

DO $$
DECLARE
    dependent text;
BEGIN
    ALTER TABLE delta ALTER op TYPE text, ALTER op SET DEFAULT 'set_edge';
    ALTER TABLE rejected ALTER op TYPE text;
    ALTER TABLE feed ALTER refuses TYPE text[];
EXCEPTION WHEN feature_not_supported THEN
    GET STACKED DIAGNOSTICS dependent = PG_EXCEPTION_DETAIL;
    RAISE dependent_objects_still_exist USING MESSAGE = format(
        'the column op of delta and rejected becomes text, but %s; drop that object, migrate, and create it again', dependent);
END
$$;

-- These two live on in api/: one takes text, and the other is named walk_members.
DROP FUNCTION check_change(change, text, text, double precision, text[], timestamptz, timestamptz);
DROP FUNCTION walk_ties(bigint[], bigint, integer);
