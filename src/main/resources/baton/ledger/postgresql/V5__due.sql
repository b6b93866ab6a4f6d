-- Only a head that has failed or waits for its own time has an entry.
CREATE INDEX baton_waiting_due ON baton_waiting (topic_id, due_at) WHERE due_at IS NOT NULL;

-- When a head first failed, with or without using an attempt. Release 0.1 leaves it empty.
ALTER TABLE baton_waiting ADD COLUMN failed_at bigint;
