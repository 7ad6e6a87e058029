-- Two views for finding crowds over time. A role that could read the crowds can read them, and a
-- view keeps its grants when api/ replaces it.
CREATE VIEW crowd_topics AS SELECT at AS snapshot_at FROM packed_snapshots;
CREATE VIEW crowd_memberships AS SELECT author FROM crowd_stays;
DO $$
DECLARE
    reader text;
BEGIN
    FOR reader IN
        SELECT CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END
        FROM pg_class, aclexplode(relacl) WHERE oid = 'crowd_members'::regclass AND privilege_type = 'SELECT'
    LOOP
        EXECUTE 'GRANT SELECT ON crowd_topics, crowd_memberships TO ' || reader;
    END LOOP;
END
$$;
