-- Times are milliseconds since 1970 on the database's clock. docs/architecture.md explains the tables.
-- Keys come before the topic in an index. Behind it, a plan made for a small table would read the
-- whole topic in place of looking up a list of keys, and be kept while the table grows. For the same
-- reason a second index is partial, even where its condition always holds: only a query that spells
-- the condition can use it.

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
  topic_id  integer PRIMARY KEY,
  epoch     bigint NOT NULL DEFAULT 0,
  nudges    bigint NOT NULL DEFAULT 0,
  paused    boolean NOT NULL DEFAULT FALSE,
  paused_at bigint NOT NULL DEFAULT 0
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
  parked   bigint NOT NULL DEFAULT 0,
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

-- A message's state is 2 if it is dead, and 3 if it is early. With 0, it is handled unless it is
-- in baton_waiting.
CREATE TABLE baton_message (
  topic_id   integer NOT NULL,
  digest     integer NOT NULL,
  pos        bigint NOT NULL,
  group_no   bigint NOT NULL,
  stored_at  bigint NOT NULL DEFAULT (date_part('epoch', statement_timestamp()) * 1000)::bigint,
  failures   integer NOT NULL DEFAULT 0,
  state      smallint NOT NULL,
  msg_id     text COLLATE "C" NOT NULL,
  batch      text COLLATE "C" NOT NULL,
  last_error text,
  PRIMARY KEY (msg_id, topic_id)
);

CREATE TABLE baton_waiting (
  topic_id   integer NOT NULL,
  state      smallint NOT NULL,
  parked     boolean NOT NULL DEFAULT FALSE,
  bury       boolean NOT NULL DEFAULT FALSE,
  pos        bigint NOT NULL,
  group_no   bigint NOT NULL,
  stored_at  bigint NOT NULL DEFAULT (date_part('epoch', statement_timestamp()) * 1000)::bigint,
  bytes      integer NOT NULL,
  attempts   integer NOT NULL DEFAULT 0,
  crashes    integer NOT NULL DEFAULT 0,
  batch      text COLLATE "C" NOT NULL,
  msg_id     text COLLATE "C" NOT NULL,
  due_at     bigint,
  avoid      bigint,
  last_error text,
  properties bytea NOT NULL,
  body       bytea NOT NULL,
  PRIMARY KEY (topic_id, state, batch, pos)
) WITH (
  -- Every finish leaves a dead row. Truncating the emptied table would lock out its writers.
  autovacuum_vacuum_scale_factor = 0.01, autovacuum_vacuum_threshold = 10000, vacuum_truncate = off
);

CREATE INDEX baton_waiting_parked ON baton_waiting (topic_id, batch) WHERE parked;
CREATE INDEX baton_waiting_age ON baton_waiting (topic_id, stored_at) WHERE stored_at > 0;

-- msg_ids is UTF-8, with NUL between the ids. The nonce only tells rows apart.
CREATE TABLE baton_finish (
  topic_id    integer NOT NULL,
  messages    integer NOT NULL,
  group_no    bigint NOT NULL,
  nonce       bigint NOT NULL,
  finished_at bigint NOT NULL DEFAULT (date_part('epoch', statement_timestamp()) * 1000)::bigint,
  node_id     varchar(100) NOT NULL,
  node_ip     varchar(64) NOT NULL,
  msg_ids     bytea NOT NULL,
  PRIMARY KEY (group_no, nonce, topic_id)
);

CREATE INDEX baton_finish_time ON baton_finish (topic_id, finished_at) WHERE finished_at > 0;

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
