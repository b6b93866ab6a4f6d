-- The node of the last failure, and the position that a replayed message first had.
ALTER TABLE baton_waiting ADD COLUMN failed_on varchar(100), ADD COLUMN origin bigint;
