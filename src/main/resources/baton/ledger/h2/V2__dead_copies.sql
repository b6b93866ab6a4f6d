-- A copy of each dead message. The class DeadCopies explains state, seen and kept.
-- A copy that is not whole has only the start of a body that was too large.
CREATE TABLE IF NOT EXISTS baton_dead (
  topic_id   integer NOT NULL,
  dead_id    varchar_casesensitive(36) NOT NULL,
  state      smallint NOT NULL DEFAULT 0,
  seen       smallint NOT NULL DEFAULT 1,
  kept       smallint NOT NULL DEFAULT 0,
  whole      smallint NOT NULL,
  died_at    bigint NOT NULL DEFAULT CAST(EXTRACT(EPOCH FROM CURRENT_TIMESTAMP) * 1000 AS bigint),
  bytes      integer NOT NULL,
  properties varbinary NOT NULL,
  body       blob NOT NULL,
  PRIMARY KEY (topic_id, dead_id)
);
CREATE INDEX IF NOT EXISTS baton_dead_state ON baton_dead (topic_id, state, dead_id);
CREATE INDEX IF NOT EXISTS baton_dead_kept ON baton_dead (topic_id, kept, died_at);
