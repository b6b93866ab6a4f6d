-- One row for each member, unless it runs release 0.1. HandlerStates.State explains the columns.
CREATE TABLE IF NOT EXISTS baton_handler (
  topic_id integer NOT NULL,
  member   bigint NOT NULL,
  down     boolean NOT NULL DEFAULT FALSE,
  asking   boolean NOT NULL DEFAULT FALSE,
  loan     varchar_casesensitive(600),
  PRIMARY KEY (topic_id, member)
);

-- One row for each topic that has a rate: when its next call may start, in microseconds.
CREATE TABLE IF NOT EXISTS baton_rate (
  topic_id integer PRIMARY KEY,
  next_at  bigint NOT NULL DEFAULT 0
);
