-- Finished messages, while the topic has an archive. A replayed one gets a further row,
-- whose origin is the position that it first had.
CREATE TABLE IF NOT EXISTS baton_archive (
  topic_id    integer NOT NULL,
  attempts    integer NOT NULL,
  pos         bigint NOT NULL,
  origin      bigint NOT NULL,
  group_no    bigint NOT NULL,
  stored_at   bigint NOT NULL,
  finished_at bigint NOT NULL,
  bytes       integer NOT NULL,
  state       smallint NOT NULL,
  batch       varchar_casesensitive(600) NOT NULL,
  msg_id      varchar_casesensitive(600) NOT NULL,
  node_id     varchar(100) NOT NULL,
  node_ip     varchar(64) NOT NULL,
  last_error  varchar(4000),
  properties  varbinary NOT NULL,
  body        blob NOT NULL,
  PRIMARY KEY (topic_id, batch, pos, group_no)
);

CREATE INDEX IF NOT EXISTS baton_archive_origin ON baton_archive (topic_id, batch, origin, group_no);
CREATE INDEX IF NOT EXISTS baton_archive_time ON baton_archive (topic_id, finished_at);

-- The classes Repairs and Replay explain these columns.
CREATE TABLE IF NOT EXISTS baton_repair (
  topic_id      integer NOT NULL PRIMARY KEY,
  held_until    bigint NOT NULL DEFAULT 0,
  edited_group  bigint NOT NULL DEFAULT 0,
  replay_groups bigint NOT NULL DEFAULT 0,
  held_batch    varchar_casesensitive(600)
);

-- An id begins with the time, so that it sorts by it.
CREATE TABLE IF NOT EXISTS baton_audit (
  topic_id integer NOT NULL,
  act_id   varchar_casesensitive(36) NOT NULL,
  who      varchar(200) NOT NULL,
  act      varchar(20) NOT NULL,
  node_id  varchar(100) NOT NULL,
  subject  varchar(4000) NOT NULL,
  reason   varchar(4000),
  result   varchar(4000),
  PRIMARY KEY (topic_id, act_id)
);
