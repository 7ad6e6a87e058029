-- The feed of alerts.

CREATE OR REPLACE VIEW alerts AS
SELECT id AS alert_id, at, raised_at, kind, terms, size, baseline, total, crowd, message_ids FROM alert_log;
COMMENT ON VIEW alerts IS
    'New and growing crowds, rising tags and new ties, for 30 days. Ids are consecutive and commit in order, so one is a cursor that skips nothing.';

CREATE OR REPLACE VIEW alert_status AS
SELECT last_alert AS alert_id FROM alert_state;
COMMENT ON VIEW alert_status IS 'One row: the id of the last alert, kept or not. It is 0 before the first.';
