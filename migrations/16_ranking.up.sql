-- What the ranking of a graph of baskets stores. All of it follows from the baskets, and the next update fills it.

-- The baskets of each item now come with their times.
DELETE FROM packed_holders;
ALTER TABLE state ADD needs_ranking boolean NOT NULL DEFAULT false;
UPDATE state SET needs_ranking = baskets > 0;

-- The newest baskets are read in this order, even if many have one time.
DROP INDEX packed_baskets_at;
CREATE INDEX packed_baskets_at ON packed_baskets (int8_at(data, 0, 8), vertex);

CREATE TABLE companions (
    vertex   bigint PRIMARY KEY,
    sales    bigint NOT NULL, -- the baskets that hold it
    evidence double precision NOT NULL,
    members  bigint[] NOT NULL,
    points   real[] NOT NULL
) WITH (fillfactor = 80, autovacuum_vacuum_scale_factor = 0.1);
ALTER TABLE companions ALTER members SET STATISTICS 0, ALTER points SET STATISTICS 0;

-- It has a row only while the companions are those of the baskets.
CREATE TABLE bestsellers (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    baskets  bigint NOT NULL,
    members  bigint[] NOT NULL,
    points   real[] NOT NULL
);

-- Gives each role the same privileges on some new tables as it has on an old one. Migration 24 drops it.
CREATE FUNCTION copy_grants(source regclass, heirs text, privileges text[] DEFAULT '{SELECT}') RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    command text;
BEGIN
    FOR command IN
        SELECT format('GRANT %s ON %s TO %s', privilege_type, heirs, CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END)
        FROM pg_class, aclexplode(relacl) WHERE oid = source AND privilege_type = ANY (privileges)
    LOOP
        EXECUTE command;
    END LOOP;
END
$$;

-- A role that could ask for related items still can.
SELECT copy_grants('packed_edges', 'companions, bestsellers');

DROP FUNCTION IF EXISTS ranking(bigint, integer, boolean);
