-- The public functions that queue baskets.

-- With one function for text[] and one for bigint[], a literal such as '{a,b}' would match both.
DO $$
DECLARE
    id_type text;
BEGIN
    FOREACH id_type IN ARRAY '{text,bigint}'::text[] LOOP
        EXECUTE format($ddl$
            CREATE FUNCTION add_basket(id %1$s, items anycompatiblearray, at timestamptz DEFAULT now(), weight double precision DEFAULT 1)
            RETURNS void LANGUAGE sql AS %2$L;
            COMMENT ON FUNCTION add_basket(%1$s, anycompatiblearray, timestamptz, double precision) IS
                'Queues a basket: each pair of its items gains its weight. Items join a known basket, so a resend changes nothing.';

            CREATE FUNCTION remove_basket(id %1$s) RETURNS void LANGUAGE sql RETURN enqueue('remove_basket', id::text);
            COMMENT ON FUNCTION remove_basket(%1$s) IS 'Queues the removal of a basket, which takes back exactly what it gave.'
        $ddl$, id_type, format($body$SELECT %I.enqueue('add_basket', id::text, NULL, weight, items::text[], at)$body$, current_schema()));
    END LOOP;
END
$$;

-- A basket's row begins with its time, in microseconds since 1970.
CREATE INDEX packed_baskets_at ON packed_baskets (int8_at(data, 0, 8));
