-- Two views for finding crowds over time. A role that could read the crowds can read them, and a
-- view keeps its grants when api/ replaces it.
CREATE VIEW crowd_topics AS SELECT at AS snapshot_at FROM packed_snapshots;
CREATE VIEW crowd_memberships AS SELECT author FROM crowd_stays;
SELECT copy_grants('crowd_members', 'crowd_topics, crowd_memberships');
DROP FUNCTION copy_grants;
