-- Each note draws a number, as each queued change does. An idle updater can then tell from the sequences
-- that nothing was written, without reading tables that may be full of dead rows.
ALTER TABLE follow_notes ADD ticket bigint GENERATED ALWAYS AS IDENTITY;
ALTER TABLE follow_label_notes ADD ticket bigint GENERATED ALWAYS AS IDENTITY;
ALTER TABLE follow_message_notes ADD ticket bigint GENERATED ALWAYS AS IDENTITY;
