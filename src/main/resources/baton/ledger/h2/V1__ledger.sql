-- Times are milliseconds since 1970 on the database's clock. docs/architecture.md explains the tables.
-- H2 commits each statement apart, so each can be run again after a crash halfway.

CREATE TABLE IF NOT EXISTS baton_topic (
  topic_id   integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  name       varchar(200) NOT NULL UNIQUE,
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
);

CREATE TABLE IF NOT EXISTS baton_epoch (
  topic_id  integer PRIMARY KEY,
  epoch     bigint NOT NULL DEFAULT 0,
  nudges    bigint NOT NULL DEFAULT 0,
  paused    boolean NOT NULL DEFAULT FALSE,
  paused_at bigint NOT NULL DEFAULT 0
);

CREATE TABLE IF NOT EXISTS baton_node (
  topic_id  integer NOT NULL,
  member    bigint NOT NULL,
  node_id   varchar_casesensitive(100) NOT NULL,
  node_ip   varchar(64) NOT NULL,
  process   varchar(36) NOT NULL,
  beats     bigint NOT NULL DEFAULT 0,
  seen_at   bigint NOT NULL,
  will      bigint NOT NULL DEFAULT 0,
  accepting boolean NOT NULL DEFAULT TRUE,
  PRIMARY KEY (topic_id, member),
  UNIQUE (topic_id, node_id)
);

CREATE TABLE IF NOT EXISTS baton_tally (
  topic_id integer NOT NULL,
  member   bigint NOT NULL,
  slot     integer NOT NULL,
  handled  bigint NOT NULL DEFAULT 0,
  dead     bigint NOT NULL DEFAULT 0,
  parked   bigint NOT NULL DEFAULT 0,
  PRIMARY KEY (topic_id, member, slot)
);

CREATE TABLE IF NOT EXISTS baton_batch (
  topic_id integer NOT NULL,
  batch    varchar_casesensitive(600) NOT NULL,
  tail     bigint NOT NULL,
  next_number bigint,
  PRIMARY KEY (topic_id, batch)
);

CREATE TABLE IF NOT EXISTS baton_claim (
  topic_id integer NOT NULL,
  batch    varchar_casesensitive(600) NOT NULL,
  member   bigint NOT NULL,
  node_id  varchar(100) NOT NULL,
  node_ip  varchar(64) NOT NULL,
  epoch    bigint NOT NULL,
  PRIMARY KEY (topic_id, batch)
);

-- A message's state is 2 if it is dead, and 3 if it is early. With 0, it is handled unless it is
-- in baton_waiting.
CREATE TABLE IF NOT EXISTS baton_message (
  topic_id   integer NOT NULL,
  digest     integer NOT NULL,
  pos        bigint NOT NULL,
  group_no   bigint NOT NULL,
  stored_at  bigint NOT NULL DEFAULT CAST(EXTRACT(EPOCH FROM CURRENT_TIMESTAMP) * 1000 AS bigint),
  failures   integer NOT NULL DEFAULT 0,
  state      smallint NOT NULL,
  msg_id     varchar_casesensitive(600) NOT NULL,
  batch      varchar_casesensitive(600) NOT NULL,
  last_error varchar(4000),
  PRIMARY KEY (topic_id, msg_id)
);

CREATE TABLE IF NOT EXISTS baton_waiting (
  topic_id   integer NOT NULL,
  state      smallint NOT NULL,
  parked     boolean NOT NULL DEFAULT FALSE,
  bury       boolean NOT NULL DEFAULT FALSE,
  pos        bigint NOT NULL,
  group_no   bigint NOT NULL,
  stored_at  bigint NOT NULL DEFAULT CAST(EXTRACT(EPOCH FROM CURRENT_TIMESTAMP) * 1000 AS bigint),
  bytes      integer NOT NULL,
  attempts   integer NOT NULL DEFAULT 0,
  crashes    integer NOT NULL DEFAULT 0,
  batch      varchar_casesensitive(600) NOT NULL,
  msg_id     varchar_casesensitive(600) NOT NULL,
  due_at     bigint,
  avoid      bigint,
  last_error varchar(4000),
  properties varbinary NOT NULL,
  body       blob NOT NULL,
  PRIMARY KEY (topic_id, state, batch, pos)
);

CREATE INDEX IF NOT EXISTS baton_waiting_parked ON baton_waiting (topic_id, parked, batch);
CREATE INDEX IF NOT EXISTS baton_waiting_age ON baton_waiting (topic_id, stored_at);

-- msg_ids is UTF-8, with NUL between the ids. The nonce only tells rows apart.
CREATE TABLE IF NOT EXISTS baton_finish (
  topic_id    integer NOT NULL,
  messages    integer NOT NULL,
  group_no    bigint NOT NULL,
  nonce       bigint NOT NULL,
  finished_at bigint NOT NULL DEFAULT CAST(EXTRACT(EPOCH FROM CURRENT_TIMESTAMP) * 1000 AS bigint),
  node_id     varchar(100) NOT NULL,
  node_ip     varchar(64) NOT NULL,
  msg_ids     varbinary NOT NULL,
  PRIMARY KEY (topic_id, group_no, nonce)
);

CREATE INDEX IF NOT EXISTS baton_finish_time ON baton_finish (topic_id, finished_at);

-- Resequencing. An early message has state 3, and its number in place of a position.

CREATE TABLE IF NOT EXISTS baton_gap (
  topic_id integer NOT NULL,
  batch    varchar_casesensitive(600) NOT NULL,
  missing  bigint NOT NULL,
  due_at   bigint NOT NULL,
  parked   smallint NOT NULL,
  PRIMARY KEY (topic_id, batch)
);

CREATE INDEX IF NOT EXISTS baton_gap_due ON baton_gap (topic_id, due_at);
CREATE INDEX IF NOT EXISTS baton_gap_parked ON baton_gap (topic_id, parked, batch);
