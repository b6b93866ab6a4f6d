-- Times are milliseconds since 1970 on the database's clock. docs/architecture.md explains the tables.
-- Keys come before the topic in an index. Behind it, a plan made for a small table would read the
-- whole topic in place of looking up a list of keys, and be kept while the table grows.

CREATE TABLE baton_topic (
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

CREATE TABLE baton_epoch (
  topic_id integer PRIMARY KEY,
  epoch    bigint NOT NULL DEFAULT 0,
  nudges   bigint NOT NULL DEFAULT 0
);

CREATE TABLE baton_node (
  topic_id  integer NOT NULL,
  member    bigint NOT NULL,
  node_id   varchar(100) COLLATE "C" NOT NULL,
  node_ip   varchar(64) NOT NULL,
  process   varchar(36) NOT NULL,
  beats     bigint NOT NULL DEFAULT 0,
  seen_at   bigint NOT NULL,
  will      bigint NOT NULL DEFAULT 0,
  accepting boolean NOT NULL DEFAULT TRUE,
  PRIMARY KEY (topic_id, member),
  UNIQUE (topic_id, node_id)
);

CREATE TABLE baton_tally (
  topic_id integer NOT NULL,
  member   bigint NOT NULL,
  slot     integer NOT NULL,
  handled  bigint NOT NULL DEFAULT 0,
  dead     bigint NOT NULL DEFAULT 0,
  PRIMARY KEY (topic_id, member, slot)
);

CREATE TABLE baton_batch (
  topic_id integer NOT NULL,
  batch    text COLLATE "C" NOT NULL,
  tail     bigint NOT NULL,
  next_number bigint,
  PRIMARY KEY (batch, topic_id)
) WITH (fillfactor = 70);

CREATE TABLE baton_claim (
  topic_id integer NOT NULL,
  batch    text COLLATE "C" NOT NULL,
  member   bigint NOT NULL,
  node_id  varchar(100) NOT NULL,
  node_ip  varchar(64) NOT NULL,
  epoch    bigint NOT NULL,
  PRIMARY KEY (batch, topic_id)
);

CREATE TABLE baton_message (
  topic_id    integer NOT NULL,
  msg_id      text COLLATE "C" NOT NULL,
  batch       text COLLATE "C" NOT NULL,
  pos         bigint NOT NULL,
  state       smallint NOT NULL DEFAULT 0,
  group_no    bigint NOT NULL,
  stored_at   bigint NOT NULL DEFAULT (date_part('epoch', statement_timestamp()) * 1000)::bigint,
  digest      integer NOT NULL,
  bytes       integer NOT NULL,
  attempts    integer NOT NULL DEFAULT 0,
  crashes     integer NOT NULL DEFAULT 0,
  parked      boolean NOT NULL DEFAULT FALSE,
  bury        boolean NOT NULL DEFAULT FALSE,
  due_at      bigint,
  avoid       bigint,
  last_error  text,
  finished_at bigint,
  node_id     varchar(100),
  node_ip     varchar(64),
  properties  bytea,
  body        bytea,
  PRIMARY KEY (msg_id, topic_id)
) WITH (
  -- Every finish leaves a dead row, so vacuum by their number and not by their share of the table.
  autovacuum_vacuum_scale_factor = 0.01, autovacuum_vacuum_threshold = 100000
);

-- Its queries say "topic_id + 0" too, so that no plan can serve them from the primary key.
CREATE INDEX baton_message_waiting ON baton_message ((topic_id + 0), batch, pos) WHERE state = 0;
CREATE INDEX baton_message_parked ON baton_message (topic_id, batch) WHERE parked;
CREATE INDEX baton_message_finished ON baton_message (topic_id, finished_at) WHERE finished_at IS NOT NULL;

-- Resequencing. An early message has state 3, and its number in place of a position.

CREATE TABLE baton_gap (
  topic_id integer NOT NULL,
  batch    text COLLATE "C" NOT NULL,
  missing  bigint NOT NULL,
  due_at   bigint NOT NULL,
  parked   smallint NOT NULL,
  PRIMARY KEY (batch, topic_id)
);

CREATE INDEX baton_gap_due ON baton_gap (topic_id, due_at);
CREATE INDEX baton_gap_parked ON baton_gap (topic_id, parked, batch);
CREATE UNIQUE INDEX baton_message_early ON baton_message ((topic_id + 0), batch, pos) WHERE state = 3;
