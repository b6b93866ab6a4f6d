-- Only a head that has failed or waits for its own time has an entry.
CREATE INDEX baton_waiting_due ON baton_waiting (topic_id, due_at) WHERE due_at IS NOT NULL;
