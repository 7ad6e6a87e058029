-- Private functions that decode the packed rows, whose layout docs/storage.md gives. Those that return
-- rows are PL/pgSQL so that the planner believes ROWS: if it inlined them, it would expect a thousand
-- rows from each, and scan every key to look up one vertex.
--
-- They build on int8_at(data, at, width), which reads up to 8 bytes as the high bytes of a bigint. An
-- index uses that function, so it is in 2_unpack.up.sql and must never change.

-- Reads a big-endian number of 1, 2 or 4 bytes at an offset, which counts from 0.
CREATE OR REPLACE FUNCTION uint_at(data bytea, at integer, width integer) RETURNS integer
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE width
    WHEN 1 THEN get_byte(data, at)
    WHEN 2 THEN get_byte(data, at) << 8 | get_byte(data, at + 1)
    ELSE (int8_at(data, at, 4) >> 32)::integer
END;

-- Returns the positive float that has these IEEE 754 bits. No operation here rounds.
CREATE OR REPLACE FUNCTION float8_from_bits(bits bigint) RETURNS double precision
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN ((bits & ((1::bigint << 52) - 1)) | (least(bits >> 52, 1) << 52))::double precision
    * power(2::double precision, greatest(bits >> 52, 1) - 1075);

CREATE OR REPLACE FUNCTION unpack_edges(data bytea) RETURNS TABLE (neighbour bigint, weight double precision)
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE ROWS 30 SET search_path FROM CURRENT AS $$
DECLARE
    width CONSTANT integer := get_byte(data, 0);
    bits  bigint;
BEGIN
    FOR at IN 2 + 12 * get_byte(data, 1) .. length(data) - 1 BY 8 + width LOOP
        neighbour := int8_at(data, at, 8);
        bits := int8_at(data, at + 8, width);
        weight := float8_from_bits(bits);
        RETURN NEXT;
    END LOOP;
END
$$;

-- Returns the vertices of one walk, without its start.
CREATE OR REPLACE FUNCTION unpack_steps(data bytea, number integer) RETURNS bigint[]
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE SET search_path FROM CURRENT AS $$
DECLARE
    base  CONSTANT integer := 2 + 2 * uint_at(data, 0, 2);
    steps bigint[] := '{}';
BEGIN
    FOR step IN CASE number WHEN 0 THEN 0 ELSE uint_at(data, 2 * number, 2) END
        .. uint_at(data, 2 * number + 2, 2) - 1
    LOOP
        steps := steps || int8_at(data, base + 8 * step, 8);
    END LOOP;
    RETURN steps;
END
$$;

CREATE OR REPLACE FUNCTION unpack_walks(data bytea) RETURNS TABLE (number integer, steps bigint[])
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE ROWS 10 SET search_path FROM CURRENT AS $$
BEGIN
    FOR i IN 0 .. uint_at(data, 0, 2) - 1 LOOP
        number := i;
        steps := unpack_steps(data, i);
        RETURN NEXT;
    END LOOP;
END
$$;

-- Returns the walks that pass through a vertex. A walk is named by its start and its number.
CREATE OR REPLACE FUNCTION unpack_visits(data bytea) RETURNS TABLE (start bigint, number integer)
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE ROWS 30 SET search_path FROM CURRENT AS $$
BEGIN
    FOR at IN 4 .. length(data) - 1 BY 12 LOOP
        start := int8_at(data, at, 8);
        number := uint_at(data, at + 8, 2) >> 6;
        RETURN NEXT;
    END LOOP;
END
$$;

-- Returns the members of a cluster at min_level, which must not be below the lowest level that the
-- row stores. NULL stands for that lowest level.
CREATE OR REPLACE FUNCTION unpack_members(data bytea, min_level integer)
RETURNS TABLE (member bigint, level integer, support integer)
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE ROWS 10 SET search_path FROM CURRENT AS $$
DECLARE
    width  CONSTANT integer := get_byte(data, 4);
    lowest CONSTANT integer := get_byte(data, 5);
    wanted CONSTANT integer := coalesce(min_level, lowest);
BEGIN
    FOR at IN 6 .. length(data) - 1 BY 9 + (10 - lowest) * width LOOP
        level := get_byte(data, at + 8);
        CONTINUE WHEN level < wanted;
        member := int8_at(data, at, 8);
        support := uint_at(data, at + 9 + (wanted - lowest) * width, width);
        RETURN NEXT;
    END LOOP;
END
$$;

-- Returns the bigint that prints as this key, or NULL. '007' gives NULL, since it is not the key '7'.
CREATE OR REPLACE FUNCTION key_as_bigint(key text) RETURNS bigint
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE WHEN key ~ '^(0|-?[1-9][0-9]{0,18})$' THEN
    CASE WHEN key::numeric BETWEEN -9223372036854775808 AND 9223372036854775807 THEN key::bigint END
END;
