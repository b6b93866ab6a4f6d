-- Times are milliseconds since 1970 on the database's clock. docs/architecture.md explains the tables.
-- Keys are binary, so that they compare byte for byte whatever the collation.
-- MySQL commits each statement apart, so each can be run again after a crash halfway.

CREATE TABLE IF NOT EXISTS baton_topic (
  topic_id   integer AUTO_INCREMENT PRIMARY KEY,
  name       varbinary(200) NOT NULL UNIQUE,
  ledger_id  varchar(36) NOT NULL,
  strategy   varchar(20) NOT NULL,
  term       bigint NOT NULL DEFAULT 0,
  group_no   bigint NOT NULL DEFAULT 0,
  received   bigint NOT NULL DEFAULT 0,
  duplicates bigint NOT NULL DEFAULT 0,
  conflicts  bigint NOT NULL DEFAULT 0,
  pin_base   varchar(64),
  pin_ip     varchar(64),
  pin_at     bigint
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC DEFAULT CHARSET = utf8mb4;

CREATE TABLE IF NOT EXISTS baton_epoch (
  topic_id  integer PRIMARY KEY,
  epoch     bigint NOT NULL DEFAULT 0,
  nudges    bigint NOT NULL DEFAULT 0,
  paused    boolean NOT NULL DEFAULT FALSE,
  paused_at bigint NOT NULL DEFAULT 0
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC DEFAULT CHARSET = utf8mb4;

CREATE TABLE IF NOT EXISTS baton_node (
  topic_id  integer NOT NULL,
  member    bigint NOT NULL,
  node_id   varbinary(100) NOT NULL,
  node_ip   varchar(64) NOT NULL,
  process   varchar(36) NOT NULL,
  beats     bigint NOT NULL DEFAULT 0,
  seen_at   bigint NOT NULL,
  will      bigint NOT NULL DEFAULT 0,
  accepting boolean NOT NULL DEFAULT TRUE,
  PRIMARY KEY (topic_id, member),
  UNIQUE (topic_id, node_id)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC DEFAULT CHARSET = utf8mb4;

CREATE TABLE IF NOT EXISTS baton_tally (
  topic_id integer NOT NULL,
  member   bigint NOT NULL,
  slot     integer NOT NULL,
  handled  bigint NOT NULL DEFAULT 0,
  dead     bigint NOT NULL DEFAULT 0,
  parked   bigint NOT NULL DEFAULT 0,
  PRIMARY KEY (topic_id, member, slot)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC DEFAULT CHARSET = utf8mb4;

CREATE TABLE IF NOT EXISTS baton_batch (
  topic_id integer NOT NULL,
  batch    varbinary(1030) NOT NULL,
  tail     bigint NOT NULL,
  next_number bigint,
  PRIMARY KEY (topic_id, batch)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC DEFAULT CHARSET = utf8mb4;

CREATE TABLE IF NOT EXISTS baton_claim (
  topic_id integer NOT NULL,
  batch    varbinary(1030) NOT NULL,
  member   bigint NOT NULL,
  node_id  varchar(100) NOT NULL,
  node_ip  varchar(64) NOT NULL,
  epoch    bigint NOT NULL,
  PRIMARY KEY (topic_id, batch)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC DEFAULT CHARSET = utf8mb4;

-- A message's state is 2 if it is dead, and 3 if it is early. With 0, it is handled unless it is
-- in baton_waiting.
CREATE TABLE IF NOT EXISTS baton_message (
  topic_id   integer NOT NULL,
  digest     integer NOT NULL,
  pos        bigint NOT NULL,
  group_no   bigint NOT NULL,
  stored_at  bigint NOT NULL DEFAULT (TIMESTAMPDIFF(MICROSECOND, '1970-01-01', UTC_TIMESTAMP(3)) DIV 1000),
  failures   integer NOT NULL DEFAULT 0,
  state      smallint NOT NULL,
  msg_id     varbinary(1030) NOT NULL,
  batch      varbinary(1030) NOT NULL,
  last_error text,
  PRIMARY KEY (topic_id, msg_id)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC DEFAULT CHARSET = utf8mb4;

CREATE TABLE IF NOT EXISTS baton_waiting (
  topic_id   integer NOT NULL,
  state      smallint NOT NULL,
  parked     boolean NOT NULL DEFAULT FALSE,
  bury       boolean NOT NULL DEFAULT FALSE,
  pos        bigint NOT NULL,
  group_no   bigint NOT NULL,
  stored_at  bigint NOT NULL DEFAULT (TIMESTAMPDIFF(MICROSECOND, '1970-01-01', UTC_TIMESTAMP(3)) DIV 1000),
  bytes      integer NOT NULL,
  attempts   integer NOT NULL DEFAULT 0,
  crashes    integer NOT NULL DEFAULT 0,
  batch      varbinary(1030) NOT NULL,
  msg_id     varbinary(1030) NOT NULL,
  due_at     bigint,
  avoid      bigint,
  last_error text,
  properties mediumblob NOT NULL,
  body       longblob NOT NULL,
  PRIMARY KEY (topic_id, state, batch, pos),
  INDEX baton_waiting_parked (topic_id, parked, batch),
  INDEX baton_waiting_age (topic_id, stored_at)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC DEFAULT CHARSET = utf8mb4;

-- msg_ids is UTF-8, with NUL between the ids. The nonce only tells rows apart.
CREATE TABLE IF NOT EXISTS baton_finish (
  topic_id    integer NOT NULL,
  messages    integer NOT NULL,
  group_no    bigint NOT NULL,
  nonce       bigint NOT NULL,
  finished_at bigint NOT NULL DEFAULT (TIMESTAMPDIFF(MICROSECOND, '1970-01-01', UTC_TIMESTAMP(3)) DIV 1000),
  node_id     varchar(100) NOT NULL,
  node_ip     varchar(64) NOT NULL,
  msg_ids     mediumblob NOT NULL,
  PRIMARY KEY (topic_id, group_no, nonce),
  INDEX baton_finish_time (topic_id, finished_at)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC DEFAULT CHARSET = utf8mb4;

-- Resequencing. An early message has state 3, and its number in place of a position.

CREATE TABLE IF NOT EXISTS baton_gap (
  topic_id integer NOT NULL,
  batch    varbinary(1030) NOT NULL,
  missing  bigint NOT NULL,
  due_at   bigint NOT NULL,
  parked   smallint NOT NULL,
  PRIMARY KEY (topic_id, batch),
  INDEX baton_gap_due (topic_id, due_at),
  INDEX baton_gap_parked (topic_id, parked, batch)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC DEFAULT CHARSET = utf8mb4;
