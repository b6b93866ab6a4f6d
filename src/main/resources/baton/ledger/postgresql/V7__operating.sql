-- Finished messages, while the topic has an archive. A replayed one gets a further row,
-- whose origin is the position that it first had.
CREATE TABLE baton_archive (
  topic_id    integer NOT NULL,
  attempts    integer NOT NULL,
  pos         bigint NOT NULL,
  origin      bigint NOT NULL,
  group_no    bigint NOT NULL,
  stored_at   bigint NOT NULL,
  finished_at bigint NOT NULL,
  bytes       integer NOT NULL,
  state       smallint NOT NULL,
  batch       text COLLATE "C" NOT NULL,
  msg_id      text COLLATE "C" NOT NULL,
  node_id     varchar(100) NOT NULL,
  node_ip     varchar(64) NOT NULL,
  last_error  text,
  properties  bytea NOT NULL,
  body        bytea NOT NULL,
  PRIMARY KEY (topic_id, batch, pos, group_no)
);

CREATE INDEX baton_archive_origin ON baton_archive (topic_id, batch, origin, group_no) WHERE origin > 0;
CREATE INDEX baton_archive_time ON baton_archive (topic_id, finished_at) WHERE finished_at > 0;

-- The classes Repairs and Replay explain these columns.
CREATE TABLE baton_repair (
  topic_id      integer NOT NULL PRIMARY KEY,
  held_until    bigint NOT NULL DEFAULT 0,
  edited_group  bigint NOT NULL DEFAULT 0,
  replay_groups bigint NOT NULL DEFAULT 0,
  held_batch    text COLLATE "C"
);

-- An id begins with the time, so that it sorts by it.
CREATE TABLE baton_audit (
  topic_id integer NOT NULL,
  act_id   text COLLATE "C" NOT NULL,
  who      varchar(200) NOT NULL,
  act      varchar(20) NOT NULL,
  node_id  varchar(100) NOT NULL,
  subject  text NOT NULL,
  reason   text,
  result   text,
  PRIMARY KEY (topic_id, act_id)
);
