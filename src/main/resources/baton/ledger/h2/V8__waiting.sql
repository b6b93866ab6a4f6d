-- The node of the last failure, and the position that a replayed message first had.
ALTER TABLE baton_waiting ADD COLUMN IF NOT EXISTS failed_on varchar(100);
ALTER TABLE baton_waiting ADD COLUMN IF NOT EXISTS origin bigint;
