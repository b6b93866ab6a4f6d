CREATE INDEX baton_waiting_due ON baton_waiting (topic_id, due_at);
