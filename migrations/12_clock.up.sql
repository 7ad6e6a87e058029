-- What the clock needs in order to lose nothing, and the counts of events that came too late.

ALTER TABLE state
    ADD historical      boolean NOT NULL DEFAULT false, -- the newest event was over a day old when it was applied
    ADD clock_held      boolean NOT NULL DEFAULT false, -- live events have come, and the clock has not followed them
    ADD late_baskets    bigint NOT NULL DEFAULT 0,
    ADD late_messages   bigint NOT NULL DEFAULT 0,
    ADD has_hashtags    boolean NOT NULL DEFAULT false, -- messages have given the graph baskets
    ADD has_other_input boolean NOT NULL DEFAULT false, -- anything else has added to the graph
    ADD last_attempt    bigint NOT NULL DEFAULT 0;      -- the number of the last update that committed

-- A sequence is not rolled back, so a gap after last_attempt shows updates that failed or were killed.
CREATE SEQUENCE update_attempts;

ALTER TABLE update_log ADD logged_at timestamptz NOT NULL DEFAULT now(); -- by the server's clock
UPDATE update_log SET logged_at = least(at, now()) WHERE (SELECT settings ->> 'clock' FROM state) = 'wall';
CREATE INDEX update_log_logged_at ON update_log (logged_at);

UPDATE state SET
    historical = (settings ->> 'clock' = 'events' AND newest_event < now() - interval '24 hours') IS TRUE,
    has_hashtags = (settings -> 'hashtags')::boolean IS TRUE AND vertices > 0 AND (SELECT data IS NOT NULL FROM crowd_state),
    has_other_input = EXISTS (SELECT FROM vertex_keys WHERE removed_in IS NULL AND (pinned OR NOT starts_with(key, '#')));

-- Nothing recorded who chose the clock. A schema that has events keeps its clock, unless it holds history.
UPDATE state SET settings = settings || jsonb_build_object('auto_clock', newest_event IS NULL OR historical);

-- An event could once take the clock up to a day past the server's. This brings all such times back.
UPDATE state SET newest_event = now() WHERE newest_event > now();
UPDATE update_log SET at = now() WHERE at > now();
UPDATE community_log SET at = now() WHERE at > now();
UPDATE crowd_state SET clock = now(), preview_of = now(), previewed_at = NULL WHERE clock > now();
DELETE FROM packed_snapshots WHERE at > now();
DELETE FROM crowd_log WHERE at > now();
DELETE FROM crowd_lives WHERE first_seen > now();
UPDATE crowd_lives AS life SET last_seen = latest.snapshot_at, size = latest.size, terms = array_to_string(latest.terms, ' ')
FROM (
    SELECT * FROM crowd_history WHERE snapshot_at = (SELECT max(at) FROM packed_snapshots)
) AS latest
WHERE life.crowd = latest.crowd AND life.last_seen > now();
