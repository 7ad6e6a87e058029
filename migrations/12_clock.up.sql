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

CREATE OR REPLACE VIEW status AS
SELECT
    state.vertices,
    state.edges,
    queue.queued,
    state.last_update_at,
    queue.oldest_queued_at,
    (SELECT count(*) FROM rejected) AS rejected,
    state.settings,
    state.baskets,
    coalesce((SELECT kind FROM feed), '') AS fed_by,
    state.update_id,
    state.changes_since,
    state.newest_event,
    coalesce((SELECT followed::text FROM follow_state), '') AS following,
    (SELECT coalesce(sum(row_count), 0)::bigint FROM follow_skipped) AS unusable_rows,
    coalesce(state.built, state.settings) AS applied_settings,
    state.clock_held,
    state.late_baskets,
    state.late_messages
FROM state, (
    SELECT count(*) AS queued, min(queued_at) AS oldest_queued_at
    FROM (SELECT queued_at FROM delta UNION ALL SELECT noted_at FROM follow_notes) AS waiting
) AS queue;

CREATE FUNCTION set_aside(op text, source text DEFAULT NULL, queued_at timestamptz DEFAULT NULL) RETURNS bigint
LANGUAGE sql SET search_path FROM CURRENT AS $$
    WITH queued AS (
        DELETE FROM delta AS d
        WHERE d.op::text = $1 AND ($2 IS NULL OR d.source = $2) AND ($3 IS NULL OR d.queued_at = $3)
        RETURNING d.source, d.target, d.weight, d.op, d.id, d.queued_at, d.at, d.items, d.body
    ), waiting AS (
        DELETE FROM crowd_inbox AS i WHERE $1 = 'add_message' AND NOT i.removal AND ($2 IS NULL OR i.author = $2) AND $3 IS NULL
        RETURNING i.author, nullif(i.id, ''), NULL::double precision, 'add_message'::change, i.position, now(), i.at, NULL::text[], i.body
    ), moved AS (
        INSERT INTO rejected SELECT *, 'set aside by hand' FROM (TABLE waiting UNION ALL TABLE queued) AS changes RETURNING 1
    )
    SELECT count(*) FROM moved
$$;
COMMENT ON FUNCTION set_aside(text, text, timestamptz) IS
    'Moves waiting changes of one kind to the table rejected: all, or those of one key, basket or author, or those queued at one time.';
