-- The feed of alerts, what its rules remember, and the pace of previews.

ALTER TABLE crowd_state ADD preview_pause interval NOT NULL DEFAULT '0'; -- from previewed_at until new messages get a preview

CREATE TABLE alert_state (
    only_row     boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    last_alert   bigint NOT NULL DEFAULT 0,
    memory       jsonb NOT NULL DEFAULT '{}', -- what has been reported, so that it is not repeated
    covered      bigint[], -- hashes of the authors whom a reported crowd covers
    tags_seen    timestamptz, -- when tags were last counted, by the schema's clock
    tags_next    timestamptz NOT NULL DEFAULT '1970-01-01Z', -- when they may be counted again, by the server's
    tags_waiting boolean NOT NULL DEFAULT false -- some have come since
);
INSERT INTO alert_state DEFAULT VALUES;

CREATE TABLE alert_log (
    id          bigint PRIMARY KEY,
    at          timestamptz NOT NULL,
    raised_at   timestamptz NOT NULL DEFAULT now(),
    kind        text NOT NULL,
    terms       text[] NOT NULL,
    size        integer NOT NULL,
    baseline    integer NOT NULL,
    total       integer NOT NULL,
    crowd       bigint,
    message_ids text[] NOT NULL,
    authors     bigint[] NOT NULL -- a hash for each message id, by which remove_author finds it
);
CREATE INDEX alert_log_raised_at ON alert_log (raised_at);

-- The hashtags of recent messages. A basket does not say who wrote it, and alerts count authors.
CREATE TABLE alert_posts (
    at         timestamptz NOT NULL,
    author     bigint NOT NULL, -- a hash
    message_id text NOT NULL,
    tags       text[] NOT NULL
);
CREATE INDEX alert_posts_at ON alert_posts (at);

CREATE TABLE alert_subscribers (name text PRIMARY KEY, delivered bigint NOT NULL);

-- A role that could read the crowds can read their alerts. A view keeps its grants when api/ replaces it.
CREATE VIEW alerts AS SELECT id AS alert_id FROM alert_log;
CREATE VIEW alert_status AS SELECT last_alert AS alert_id FROM alert_state;
SELECT copy_grants('crowds', 'alerts, alert_status');
