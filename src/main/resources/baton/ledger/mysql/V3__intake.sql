-- One row for each topic. The class IntakeState explains reader and bindings.
CREATE TABLE IF NOT EXISTS baton_intake (
  topic_id         integer PRIMARY KEY,
  unbatched        bigint NOT NULL DEFAULT 0,
  filtered         bigint NOT NULL DEFAULT 0,
  mixed_priorities bigint NOT NULL DEFAULT 0,
  reader           bigint NOT NULL DEFAULT 0,
  bindings         mediumtext
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4;
