-- A literal or a parameter without a type fits text[] and bigint[] equally well, but PostgreSQL gives
-- it to a function that takes a string. This is a domain because pgx refuses to send a slice as text,
-- whereas it writes an array literal for a type that it does not know.
CREATE DOMAIN array_literal AS text;
