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
  batch       varbinary(1030) NOT NULL,
  msg_id      varbinary(1030) NOT NULL,
  node_id     varchar(100) NOT NULL,
  node_ip     varchar(64) NOT NULL,
  last_error  text,
  properties  mediumblob NOT NULL,
  body        longblob NOT NULL,
  PRIMARY KEY (topic_id, batch, pos, group_no),
  INDEX baton_archive_origin (topic_id, batch, origin, group_no),
  INDEX baton_archive_time (topic_id, finished_at)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC DEFAULT CHARSET = utf8mb4;

-- The classes Repairs and Replay explain these columns.
CREATE TABLE IF NOT EXISTS baton_repair (
  topic_id      integer NOT NULL PRIMARY KEY,
  held_until    bigint NOT NULL DEFAULT 0,
  edited_group  bigint NOT NULL DEFAULT 0,
  replay_groups bigint NOT NULL DEFAULT 0,
  held_batch    varbinary(1030)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC DEFAULT CHARSET = utf8mb4;

-- An id begins with the time, so that it sorts by it.
CREATE TABLE IF NOT EXISTS baton_audit (
  topic_id integer NOT NULL,
  act_id   varbinary(36) NOT NULL,
  who      varchar(200) NOT NULL,
  act      varchar(20) NOT NULL,
  node_id  varchar(100) NOT NULL,
  subject  text NOT NULL,
  reason   text,
  result   text,
  PRIMARY KEY (topic_id, act_id)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC DEFAULT CHARSET = utf8mb4;
