CREATE TABLE IF NOT EXISTS seen (place serial, msg_id text);
