-- A copy of each dead message. The class DeadCopies explains state, seen and kept.
-- A copy that is not whole has only the start of a body that was too large.
CREATE TABLE IF NOT EXISTS baton_dead (
  topic_id   integer NOT NULL,
  dead_id    varbinary(36) NOT NULL,
  state      smallint NOT NULL DEFAULT 0,
  seen       smallint NOT NULL DEFAULT 1,
  kept       smallint NOT NULL DEFAULT 0,
  whole      smallint NOT NULL,
  died_at    bigint NOT NULL DEFAULT (TIMESTAMPDIFF(MICROSECOND, '1970-01-01', UTC_TIMESTAMP(3)) DIV 1000),
  bytes      integer NOT NULL,
  properties mediumblob NOT NULL,
  body       longblob NOT NULL,
  PRIMARY KEY (topic_id, dead_id),
  INDEX baton_dead_state (topic_id, state, dead_id),
  INDEX baton_dead_kept (topic_id, kept, died_at)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC DEFAULT CHARSET = utf8mb4;
