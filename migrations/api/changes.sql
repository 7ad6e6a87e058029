-- The log of updates, and what each of them changed in the clusters.

-- Decodes a row of packed_changes. A level of 255 and a support of 0 mean that the vertex was no member.
CREATE OR REPLACE FUNCTION unpack_changes(data bytea)
RETURNS TABLE (member bigint, old_level integer, new_level integer, old_support integer, new_support integer)
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE ROWS 3 SET search_path FROM CURRENT AS $$
BEGIN
    FOR at IN 0 .. length(data) - 1 BY 18 LOOP
        member := int8_at(data, at, 8);
        old_level := nullif(get_byte(data, at + 8), 255);
        old_support := nullif(uint_at(data, at + 9, 4), 0);
        new_level := nullif(get_byte(data, at + 13), 255);
        new_support := nullif(uint_at(data, at + 14, 4), 0);
        RETURN NEXT;
    END LOOP;
END
$$;

-- The view passes the applied settings in, so that its readers need no rights on the table.
CREATE OR REPLACE FUNCTION require_feed(applied jsonb) RETURNS boolean LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
BEGIN
    IF applied -> 'feed' = 'false' THEN
        RAISE object_not_in_prerequisite_state USING
            MESSAGE = 'the change feed is off', HINT = 'Run "rrwd settings feed=true", and the next update starts it.';
    END IF;
    RETURN true;
END
$$;

CREATE OR REPLACE VIEW updates AS
SELECT id AS update_id, at, rebuild, changes, walks FROM update_log;
COMMENT ON VIEW updates IS
    'The updates that changed something, for the setting keep_changes. A rebuild has no rows in cluster_changes.';

CREATE OR REPLACE VIEW cluster_changes AS
SELECT
    packed.update_id, update_log.at, vertex.key AS vertex, member.key AS member,
    change.old_level, change.new_level, change.old_support, change.new_support
FROM packed_changes AS packed
JOIN update_log ON update_log.id = packed.update_id
JOIN vertex_keys AS vertex ON vertex.id = packed.vertex
CROSS JOIN LATERAL unpack_changes(packed.data) AS change
JOIN vertex_keys AS member ON member.id = change.member
WHERE require_feed((SELECT built FROM state));
COMMENT ON VIEW cluster_changes IS
    'Each member that joined or left a cluster, or changed its level. NULL means not a member. Complete after status.changes_since.';

CREATE OR REPLACE FUNCTION changes_after(after bigint, until bigint DEFAULT NULL) RETURNS SETOF cluster_changes
LANGUAGE plpgsql STABLE PARALLEL SAFE
SET search_path FROM CURRENT SET plan_cache_mode = force_custom_plan SET jit = off AS $$
DECLARE
    oldest bigint;
    newest bigint;
BEGIN
    IF after IS NULL THEN
        RAISE null_value_not_allowed USING MESSAGE = 'the cursor is NULL', HINT = 'Start from status.update_id.';
    END IF;
    SELECT changes_since, update_id INTO oldest, newest FROM state WHERE require_feed(built);
    IF after NOT BETWEEN oldest AND newest THEN
        RAISE SQLSTATE 'RRC01' USING
            MESSAGE = format('cursor %s is %s; the feed runs from %s to %s', after, CASE
                WHEN after > newest THEN 'ahead of this graph'
                WHEN EXISTS (SELECT FROM update_log WHERE id = oldest AND rebuild) THEN 'older than a rebuild'
                ELSE 'older than keep_changes, a clear or a time with the feed off'
            END, oldest, newest),
            HINT = 'Copy clusters again, with status.update_id from the same snapshot as the new cursor.';
    END IF;
    RETURN QUERY
    SELECT * FROM cluster_changes WHERE update_id > after AND update_id <= least(until, newest) ORDER BY update_id;
END
$$;
COMMENT ON FUNCTION changes_after(bigint, bigint) IS
    'The rows of cluster_changes after one update_id and up to another, in order. Raises RRC01 if some are missing.';
