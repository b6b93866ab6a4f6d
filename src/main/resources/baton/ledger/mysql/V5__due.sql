-- When a head first failed, with or without using an attempt. Release 0.1 leaves it empty.
-- One statement, since MySQL would not take back the first of two if the second failed.
ALTER TABLE baton_waiting ADD COLUMN failed_at bigint, ADD INDEX baton_waiting_due (topic_id, due_at);
