-- The node of the last failure. Release 0.1 leaves it as it is.
ALTER TABLE baton_waiting ADD COLUMN failed_on varchar(100);
