-- What the test adds to a graph's schema, for which rrwd. stands.

-- A writer leaves a receipt in the transaction that queues its changes. So the server itself says
-- whether a COMMIT took effect, even if no answer came.
CREATE TABLE rrwd.receipts (name text PRIMARY KEY);

-- For a graph that follows a table.
CREATE TABLE rrwd.lines (basket text, item text, PRIMARY KEY (basket, item));

-- While this table has a row, writers and updates fail at the last moment: in COMMIT.
CREATE TABLE rrwd.outage ();
CREATE FUNCTION rrwd.fail_in_outage() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF EXISTS (SELECT FROM rrwd.outage) THEN
        RAISE io_error USING MESSAGE = 'writes are failing';
    END IF;
    RETURN NULL;
END
$$;
CREATE CONSTRAINT TRIGGER outage AFTER INSERT ON rrwd.receipts INITIALLY DEFERRED
FOR EACH ROW EXECUTE FUNCTION rrwd.fail_in_outage();
CREATE CONSTRAINT TRIGGER outage AFTER UPDATE ON rrwd.state INITIALLY DEFERRED
FOR EACH ROW EXECUTE FUNCTION rrwd.fail_in_outage();
