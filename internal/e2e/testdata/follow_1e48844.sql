-- Run this in one transaction, after 'rrwd migrate'. The next update loads the table.
SELECT {schema}.follow_check('{"table":"{schema}.t","basket":"k","item":"item","where":"k IN (SELECT id FROM {schema}.orders WHERE open)"}', true);
-- This waits for a vacuum without holding up writers. The locks after it do, so they give up soon.
LOCK TABLE {schema}.t, {schema}.orders IN SHARE UPDATE EXCLUSIVE MODE;
SET LOCAL lock_timeout = '100ms';
SELECT {schema}.follow_end();

CREATE VIEW {schema}.follow_rows AS
SELECT
    k::bigint AS source_key,
    item::integer AS target_key,
    k::text COLLATE "C" AS source,
    item::text COLLATE "C" AS target,
    1::float8 AS weight,
    NULL::timestamptz AS at,
    (octet_length(k::text) BETWEEN 1 AND 1024 AND octet_length(item::text) BETWEEN 1 AND 1024
    ) IS TRUE AS usable
FROM {schema}.t
WHERE (
    k IN (SELECT id FROM {schema}.orders WHERE open)
);

ALTER TABLE {schema}.follow_notes ALTER source TYPE bigint USING NULL, ALTER target TYPE bigint USING NULL;

-- The triggers read a row through these, which go on working when a column is renamed.
CREATE FUNCTION {schema}.follow_source({schema}.t) RETURNS bigint LANGUAGE sql IMMUTABLE RETURN ($1).k;
CREATE FUNCTION {schema}.follow_source({schema}.orders) RETURNS bigint LANGUAGE sql IMMUTABLE RETURN ($1).id;

CREATE FUNCTION {schema}.follow_note() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path = {schema}, pg_temp AS $$
BEGIN
    -- If the schema was renamed, it is off the search path, and only the trigger leads to it.
    IF to_regproc('follow_note') IS NULL THEN
        EXECUTE format(
            'INSERT INTO %1$s.follow_notes
            SELECT %1$s.follow_source($1) WHERE $3 UNION ALL
            SELECT %1$s.follow_source($2) WHERE $4',
            (SELECT pronamespace::regnamespace FROM pg_trigger JOIN pg_proc AS p ON p.oid = tgfoid
            WHERE tgrelid = TG_RELID AND tgname = TG_NAME)
        ) USING OLD, NEW, TG_OP <> 'INSERT', TG_OP <> 'DELETE';
        RETURN NULL;
    END IF;
    IF TG_OP <> 'INSERT' THEN
        INSERT INTO follow_notes VALUES (follow_source(OLD));
    END IF;
    IF TG_OP <> 'DELETE' THEN
        INSERT INTO follow_notes VALUES (follow_source(NEW));
    END IF;
    RETURN NULL;
END
$$;
REVOKE EXECUTE ON FUNCTION {schema}.follow_note() FROM PUBLIC;

-- What was queued by hand would be lost at the next load.
CREATE FUNCTION {schema}.follow_refuse() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE check_violation USING MESSAGE = format('this graph follows a table, so it refuses %s; write to the table', NEW.op);
END
$$;
CREATE TRIGGER follow_refuse BEFORE INSERT ON {schema}.delta FOR EACH ROW
WHEN (NEW.op NOT IN ('add_message', 'remove_author') AND current_setting('{schema}.following', true) IS DISTINCT FROM 'on')
EXECUTE FUNCTION {schema}.follow_refuse();

-- Both triggers name the key, so dropping it takes them along.
CREATE TRIGGER rrwd_24d91ba1_rows AFTER INSERT OR DELETE OR UPDATE OF k ON {schema}.t
FOR EACH ROW EXECUTE FUNCTION {schema}.follow_note();
CREATE TRIGGER rrwd_24d91ba1_values AFTER UPDATE ON {schema}.t
FOR EACH ROW WHEN (NOT record_image_eq(ROW(OLD.k, OLD.item), ROW(NEW.k, NEW.item)))
EXECUTE FUNCTION {schema}.follow_note();
ALTER TABLE {schema}.t ENABLE ALWAYS TRIGGER rrwd_24d91ba1_rows, ENABLE ALWAYS TRIGGER rrwd_24d91ba1_values;
CREATE TRIGGER rrwd_24d91ba1_rows AFTER INSERT OR DELETE OR UPDATE OF id ON {schema}.orders
FOR EACH ROW EXECUTE FUNCTION {schema}.follow_note();
CREATE TRIGGER rrwd_24d91ba1_values AFTER UPDATE ON {schema}.orders
FOR EACH ROW WHEN (NOT record_image_eq(ROW(OLD.id, OLD.open), ROW(NEW.id, NEW.open)))
EXECUTE FUNCTION {schema}.follow_note();
ALTER TABLE {schema}.orders ENABLE ALWAYS TRIGGER rrwd_24d91ba1_rows, ENABLE ALWAYS TRIGGER rrwd_24d91ba1_values;

SELECT {schema}.follow_start('{"table":"{schema}.t","basket":"k","item":"item","where":"k IN (SELECT id FROM {schema}.orders WHERE open)"}', '{schema}.t');
SET LOCAL lock_timeout TO DEFAULT;
