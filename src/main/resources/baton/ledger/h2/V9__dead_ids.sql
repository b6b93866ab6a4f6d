-- Null until a node has read it from the copy, and empty if it has none.
ALTER TABLE baton_dead ADD COLUMN IF NOT EXISTS msg_id varchar_casesensitive(600);
CREATE INDEX IF NOT EXISTS baton_dead_msg ON baton_dead (topic_id, msg_id);
