-- The public ways to ask for related vertices. They all return the first rows of one ranking.

-- Returns the first n members that pass the filters, each with the id of the asked vertex that did
-- most for it. With fill, a list that is short goes on with members for which there is no evidence.
-- Only keys of key_type are returned, if there is one.
CREATE OR REPLACE FUNCTION suggestions(
    vertices text[], n integer, weights double precision[], among text[], excluding text[], fill boolean, key_type text
) RETURNS TABLE (member text, score double precision, member_id bigint, because_id bigint, because text)
LANGUAGE plpgsql STABLE PARALLEL SAFE ROWS 10
SET search_path FROM CURRENT SET plan_cache_mode = force_generic_plan SET jit = off AS $$
DECLARE
    most_asked CONSTANT integer := 32;
    ids        bigint[];
    keys       text[];
    says       double precision[];
    left_out   text[] := ARRAY(SELECT key FROM (SELECT unnest(vertices) UNION ALL SELECT unnest(excluding)) AS given (key) WHERE key IS NOT NULL);
    wanted     integer := n;
    points     double precision;
    best       double precision;
    asker      integer;
BEGIN
    IF (n >= 0) IS NOT TRUE THEN
        RAISE invalid_parameter_value USING MESSAGE = format('n must be at least 0, not %s', coalesce(n::text, 'NULL'));
    END IF;
    IF weights IS NOT NULL THEN
        IF cardinality(weights) <> cardinality(vertices) OR (0 <= ALL (weights) AND 1e100 >= ALL (weights)) IS NOT TRUE THEN
            RAISE invalid_parameter_value USING MESSAGE = 'weights must have a number from 0 to 1e100 for each vertex';
        END IF;
    END IF;

    -- The heaviest of the asked vertices that exist. A hash picks among equals.
    SELECT array_agg(id), array_agg(key), array_agg(greatest(weight, heaviest * 1e-9) / heaviest) INTO ids, keys, says
    FROM (
        SELECT *, max(weight) OVER () AS heaviest FROM (
            SELECT known.id, asked.key, asked.weight
            FROM (
                SELECT key, coalesce(sum(greatest(weight, 1e-100) ORDER BY weight) FILTER (WHERE weight > 0), 1) AS weight
                FROM unnest(vertices COLLATE "C", weights) AS given (key, weight) WHERE weight IS DISTINCT FROM 0
                GROUP BY key ORDER BY 2 DESC, hashtextextended(key, 0)
            ) AS asked,
            LATERAL (SELECT id FROM vertex_keys WHERE key = asked.key COLLATE "default" AND removed_in IS NULL LIMIT 1) AS known
            LIMIT most_asked
        ) AS chosen
    ) AS weighed;

    score := 1;
    FOR stage IN 1 .. 2 LOOP
        EXIT WHEN wanted = 0 OR ids IS NULL;
        FOR member, member_id, points, asker IN
            SELECT k.key, c.id, c.points, c.asker
            FROM (
                SELECT * FROM candidates_by_baskets(ids, says) WHERE stage = 1 AND EXISTS (SELECT FROM bestsellers)
                UNION ALL
                SELECT * FROM candidates_by_edges(ids, says) WHERE stage = 1 AND NOT EXISTS (SELECT FROM bestsellers)
                UNION ALL
                SELECT * FROM candidates_by_weight(ids, says) WHERE stage = 2
            ) AS c,
            -- The candidates come in order, so keys are looked up only until enough have passed.
            LATERAL (SELECT key FROM vertex_keys WHERE id = c.id LIMIT 1) AS k
            WHERE k.key NOT IN (SELECT unnest(left_out COLLATE "default"))
                AND (among IS NULL OR k.key IN (SELECT unnest(among COLLATE "default")))
                AND key_has_type(k.key, key_type)
            LIMIT wanted
        LOOP
            best := coalesce(best, points);
            -- The later stages have points of other kinds, so their scores only go on falling.
            score := CASE stage WHEN 1 THEN points / best ELSE score * (1 - 1e-4) END;
            because_id := ids[asker];
            because := keys[asker];
            RETURN NEXT;
            wanted := wanted - 1;
            left_out := left_out || member;
        END LOOP;
    END LOOP;

    IF fill AND wanted > 0 THEN
        RETURN QUERY
        SELECT f.key, least(score, 1) / (1 + row_number() OVER ()), NULL::bigint, NULL::bigint, NULL
        FROM shelf_fillers(among, wanted::bigint + cardinality(left_out), key_type) AS f
        WHERE f.key NOT IN (SELECT unnest(left_out COLLATE "default"))
        LIMIT wanted;
    END IF;
END
$$;

CREATE OR REPLACE FUNCTION related(vertex text, n integer DEFAULT 10) RETURNS TABLE (member text, score double precision)
LANGUAGE sql STABLE PARALLEL SAFE ROWS 10
BEGIN ATOMIC
    SELECT s.member, s.score FROM suggestions(ARRAY[vertex], n, NULL, NULL, NULL, false, NULL) AS s;
END;
COMMENT ON FUNCTION related(text, integer) IS
    'Up to n vertices that are related to one, best first.';

CREATE OR REPLACE FUNCTION related(vertex bigint, n integer DEFAULT 10) RETURNS TABLE (member bigint, score double precision)
LANGUAGE sql STABLE PARALLEL SAFE ROWS 10
BEGIN ATOMIC
    SELECT key_as_bigint(s.member), s.score FROM suggestions(ARRAY[vertex::text], n, NULL, NULL, NULL, false, 'bigint') AS s;
END;
COMMENT ON FUNCTION related(bigint, integer) IS
    'The same for a bigint key. It leaves out members whose keys are not bigints.';

CREATE OR REPLACE FUNCTION related(vertex uuid, n integer DEFAULT 10) RETURNS TABLE (member uuid, score double precision)
LANGUAGE sql STABLE PARALLEL SAFE ROWS 10
BEGIN ATOMIC
    SELECT s.member::uuid, s.score FROM suggestions(ARRAY[vertex::text], n, NULL, NULL, NULL, false, 'uuid') AS s;
END;
COMMENT ON FUNCTION related(uuid, integer) IS
    'The same for a uuid key. It leaves out members whose keys are not uuids.';

CREATE OR REPLACE FUNCTION related_to_all(vertices text[], n integer DEFAULT 10) RETURNS TABLE (member text, score double precision)
LANGUAGE sql STABLE PARALLEL SAFE ROWS 10
BEGIN ATOMIC
    SELECT s.member, s.score FROM suggestions(vertices, n, NULL, NULL, NULL, false, NULL) AS s;
END;
COMMENT ON FUNCTION related_to_all(text[], integer) IS
    'Up to n vertices that are related to a whole cart and not in it, best first. Unknown vertices are ignored.';

CREATE OR REPLACE FUNCTION related_to_all(vertices bigint[], n integer DEFAULT 10) RETURNS TABLE (member bigint, score double precision)
LANGUAGE sql STABLE PARALLEL SAFE ROWS 10
BEGIN ATOMIC
    SELECT key_as_bigint(s.member), s.score FROM suggestions(vertices::text[], n, NULL, NULL, NULL, false, 'bigint') AS s;
END;
COMMENT ON FUNCTION related_to_all(bigint[], integer) IS
    'The same for bigint keys. It leaves out members whose keys are not bigints.';

CREATE OR REPLACE FUNCTION related_to_all(vertices uuid[], n integer DEFAULT 10) RETURNS TABLE (member uuid, score double precision)
LANGUAGE sql STABLE PARALLEL SAFE ROWS 10
BEGIN ATOMIC
    SELECT s.member::uuid, s.score FROM suggestions(vertices::text[], n, NULL, NULL, NULL, false, 'uuid') AS s;
END;
COMMENT ON FUNCTION related_to_all(uuid[], integer) IS
    'The same for uuid keys. It leaves out members whose keys are not uuids.';

-- This takes a literal or a parameter without a type. 14_bare_arrays.up.sql explains the domain.
CREATE OR REPLACE FUNCTION related_to_all(vertices array_literal, n integer DEFAULT 10) RETURNS TABLE (member text, score double precision)
LANGUAGE sql STABLE PARALLEL SAFE ROWS 10
BEGIN ATOMIC
    SELECT r.member, r.score FROM related_to_all(vertices::text[], n) AS r;
END;
COMMENT ON FUNCTION related_to_all(array_literal, integer) IS
    'The same for an array literal or a parameter that has no type. Its keys are text.';

CREATE OR REPLACE FUNCTION recommend(
    vertices text[], n integer DEFAULT 10, weights double precision[] DEFAULT NULL, among text[] DEFAULT NULL, excluding text[] DEFAULT NULL
) RETURNS TABLE (member text, score double precision, because text, together double precision)
LANGUAGE sql STABLE PARALLEL SAFE ROWS 10
BEGIN ATOMIC
    SELECT s.member, s.score, s.because, coalesce(edge_weight(s.because_id, s.member_id), 0)
    FROM suggestions(vertices, n, weights, among, excluding, true, NULL) AS s;
END;
COMMENT ON FUNCTION recommend(text[], integer, double precision[], text[], text[]) IS
    'A shelf of n members for some vertices, best first. After the evidence come bestsellers, with a NULL because.';

CREATE OR REPLACE FUNCTION recommend(
    vertices bigint[], n integer DEFAULT 10, weights double precision[] DEFAULT NULL, among bigint[] DEFAULT NULL, excluding bigint[] DEFAULT NULL
)
RETURNS TABLE (member bigint, score double precision, because bigint, together double precision)
LANGUAGE sql STABLE PARALLEL SAFE ROWS 10
BEGIN ATOMIC
    SELECT key_as_bigint(s.member), s.score, key_as_bigint(s.because), coalesce(edge_weight(s.because_id, s.member_id), 0)
    FROM suggestions(vertices::text[], n, weights, among::text[], excluding::text[], true, 'bigint') AS s;
END;
COMMENT ON FUNCTION recommend(bigint[], integer, double precision[], bigint[], bigint[]) IS
    'The same for bigint keys. It leaves out members whose keys are not bigints.';

CREATE OR REPLACE FUNCTION recommend(
    vertices uuid[], n integer DEFAULT 10, weights double precision[] DEFAULT NULL, among uuid[] DEFAULT NULL, excluding uuid[] DEFAULT NULL
)
RETURNS TABLE (member uuid, score double precision, because uuid, together double precision)
LANGUAGE sql STABLE PARALLEL SAFE ROWS 10
BEGIN ATOMIC
    SELECT s.member::uuid, s.score, s.because::uuid, coalesce(edge_weight(s.because_id, s.member_id), 0)
    FROM suggestions(vertices::text[], n, weights, among::text[], excluding::text[], true, 'uuid') AS s;
END;
COMMENT ON FUNCTION recommend(uuid[], integer, double precision[], uuid[], uuid[]) IS
    'The same for uuid keys. It leaves out members whose keys are not uuids.';

CREATE OR REPLACE FUNCTION recommend(
    vertices array_literal, n integer DEFAULT 10, weights double precision[] DEFAULT NULL, among text[] DEFAULT NULL, excluding text[] DEFAULT NULL
) RETURNS TABLE (member text, score double precision, because text, together double precision)
LANGUAGE sql STABLE PARALLEL SAFE ROWS 10
BEGIN ATOMIC
    SELECT r.member, r.score, r.because, r.together FROM recommend(vertices::text[], n, weights, among, excluding) AS r;
END;
COMMENT ON FUNCTION recommend(array_literal, integer, double precision[], text[], text[]) IS
    'The same for an array literal or a parameter that has no type. Its keys are text.';
