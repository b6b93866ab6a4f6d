-- Null until a node has read it from the copy, and empty if it has none.
ALTER TABLE baton_dead ADD COLUMN msg_id varbinary(1030), ADD INDEX baton_dead_msg (topic_id, msg_id);
