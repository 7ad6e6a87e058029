-- A literal or a parameter without a type fits text[] and bigint[] equally well, but PostgreSQL gives
-- it to a function that takes a string. This is a domain because pgx refuses to send a slice as text,
-- whereas it writes an array literal for a type that it does not know.
CREATE DOMAIN array_literal AS text;

CREATE FUNCTION related_to_all(vertices array_literal, n integer DEFAULT 10) RETURNS TABLE (member text, score double precision)
LANGUAGE sql STABLE PARALLEL SAFE ROWS 10
BEGIN ATOMIC
    SELECT r.member, r.score FROM related_to_all(vertices::text[], n) AS r;
END;
COMMENT ON FUNCTION related_to_all(array_literal, integer) IS
    'The same for an array literal or a parameter that has no type. Its keys are text.';
