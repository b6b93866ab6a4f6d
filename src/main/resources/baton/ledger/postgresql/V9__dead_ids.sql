-- Null until a node has read it from the copy, and empty if it has none.
ALTER TABLE baton_dead ADD COLUMN msg_id text COLLATE "C";
CREATE INDEX baton_dead_msg ON baton_dead (topic_id, msg_id);
