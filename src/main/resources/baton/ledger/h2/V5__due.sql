CREATE INDEX IF NOT EXISTS baton_waiting_due ON baton_waiting (topic_id, due_at);

-- When a head first failed, with or without using an attempt. Release 0.1 leaves it empty.
ALTER TABLE baton_waiting ADD COLUMN IF NOT EXISTS failed_at bigint;
