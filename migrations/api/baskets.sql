-- The public functions that queue baskets.

-- The items are polymorphic because a literal such as '{a,b}' would match both text[] and bigint[].
-- A polymorphic function must have its body in a string, which has to name the schema.
CREATE OR REPLACE FUNCTION add_basket(id text, items anycompatiblearray, at timestamptz DEFAULT now(), weight double precision DEFAULT 1)
RETURNS void LANGUAGE sql AS $$SELECT {schema}.enqueue('add_basket', id::text, NULL, weight, items::text[], at)$$;
COMMENT ON FUNCTION add_basket(text, anycompatiblearray, timestamptz, double precision) IS
    'Queues a basket: each pair of its items gains its weight. Items join a known basket, so a resend changes nothing.';

CREATE OR REPLACE FUNCTION add_basket(id bigint, items anycompatiblearray, at timestamptz DEFAULT now(), weight double precision DEFAULT 1)
RETURNS void LANGUAGE sql AS $$SELECT {schema}.enqueue('add_basket', id::text, NULL, weight, items::text[], at)$$;
COMMENT ON FUNCTION add_basket(bigint, anycompatiblearray, timestamptz, double precision) IS
    'Queues a basket: each pair of its items gains its weight. Items join a known basket, so a resend changes nothing.';

CREATE OR REPLACE FUNCTION add_basket(id uuid, items anycompatiblearray, at timestamptz DEFAULT now(), weight double precision DEFAULT 1)
RETURNS void LANGUAGE sql AS $$SELECT {schema}.enqueue('add_basket', id::text, NULL, weight, items::text[], at)$$;
COMMENT ON FUNCTION add_basket(uuid, anycompatiblearray, timestamptz, double precision) IS
    'Queues a basket: each pair of its items gains its weight. Items join a known basket, so a resend changes nothing.';

CREATE OR REPLACE FUNCTION remove_basket(id text) RETURNS void
LANGUAGE sql RETURN enqueue('remove_basket', id::text);
COMMENT ON FUNCTION remove_basket(text) IS
    'Queues the removal of a basket, which takes back exactly what it gave.';

CREATE OR REPLACE FUNCTION remove_basket(id bigint) RETURNS void
LANGUAGE sql RETURN enqueue('remove_basket', id::text);
COMMENT ON FUNCTION remove_basket(bigint) IS
    'Queues the removal of a basket, which takes back exactly what it gave.';

CREATE OR REPLACE FUNCTION remove_basket(id uuid) RETURNS void
LANGUAGE sql RETURN enqueue('remove_basket', id::text);
COMMENT ON FUNCTION remove_basket(uuid) IS
    'Queues the removal of a basket, which takes back exactly what it gave.';
