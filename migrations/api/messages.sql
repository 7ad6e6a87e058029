-- The public functions that queue messages, and take them back.

-- The id is polymorphic, so the body must be a string, which has to name the schema.
CREATE OR REPLACE FUNCTION add_message(author text, body text, at timestamptz DEFAULT now(), id anycompatible DEFAULT NULL::text)
RETURNS void LANGUAGE sql AS $$SELECT {schema}.enqueue('add_message', author::text, id::text, NULL, NULL, at, body)$$;
COMMENT ON FUNCTION add_message(text, text, timestamptz, anycompatible) IS
    'Queues a message for crowd discovery. With an id, of any type, a resend changes nothing.';

CREATE OR REPLACE FUNCTION add_message(author bigint, body text, at timestamptz DEFAULT now(), id anycompatible DEFAULT NULL::text)
RETURNS void LANGUAGE sql AS $$SELECT {schema}.enqueue('add_message', author::text, id::text, NULL, NULL, at, body)$$;
COMMENT ON FUNCTION add_message(bigint, text, timestamptz, anycompatible) IS
    'Queues a message for crowd discovery. With an id, of any type, a resend changes nothing.';

CREATE OR REPLACE FUNCTION remove_message(author text, id anycompatible)
RETURNS void LANGUAGE sql AS $$SELECT {schema}.enqueue('remove_message', author::text, id::text)$$;
COMMENT ON FUNCTION remove_message(text, anycompatible) IS 'Queues taking back a message, with its terms and hashtags.';

CREATE OR REPLACE FUNCTION remove_message(author bigint, id anycompatible)
RETURNS void LANGUAGE sql AS $$SELECT {schema}.enqueue('remove_message', author::text, id::text)$$;
COMMENT ON FUNCTION remove_message(bigint, anycompatible) IS 'Queues taking back a message, with its terms and hashtags.';

CREATE OR REPLACE FUNCTION remove_author(author text) RETURNS void LANGUAGE sql RETURN enqueue('remove_author', author::text);
COMMENT ON FUNCTION remove_author(text) IS 'Queues erasing all that came of an author''s messages.';

CREATE OR REPLACE FUNCTION remove_author(author bigint) RETURNS void LANGUAGE sql RETURN enqueue('remove_author', author::text);
COMMENT ON FUNCTION remove_author(bigint) IS 'Queues erasing all that came of an author''s messages.';

CREATE OR REPLACE FUNCTION mute_author(author text) RETURNS void LANGUAGE sql RETURN enqueue('mute_author', author::text);
COMMENT ON FUNCTION mute_author(text) IS 'Queues keeping an author out of all crowds.';

CREATE OR REPLACE FUNCTION mute_author(author bigint) RETURNS void LANGUAGE sql RETURN enqueue('mute_author', author::text);
COMMENT ON FUNCTION mute_author(bigint) IS 'Queues keeping an author out of all crowds.';

CREATE OR REPLACE FUNCTION unmute_author(author text) RETURNS void LANGUAGE sql RETURN enqueue('unmute_author', author::text);
COMMENT ON FUNCTION unmute_author(text) IS 'Queues letting a muted author back in.';

CREATE OR REPLACE FUNCTION unmute_author(author bigint) RETURNS void LANGUAGE sql RETURN enqueue('unmute_author', author::text);
COMMENT ON FUNCTION unmute_author(bigint) IS 'Queues letting a muted author back in.';

CREATE OR REPLACE VIEW muted_authors AS SELECT author FROM crowd_mutes;
COMMENT ON VIEW muted_authors IS 'The authors who are kept out of all crowds.';
