-- A copy of each dead message. The class DeadCopies explains state, seen and kept.
-- A copy that is not whole has only the start of a body that was too large.
CREATE TABLE baton_dead (
  topic_id   integer NOT NULL,
  dead_id    text COLLATE "C" NOT NULL,
  state      smallint NOT NULL DEFAULT 0,
  seen       smallint NOT NULL DEFAULT 1,
  kept       smallint NOT NULL DEFAULT 0,
  whole      smallint NOT NULL,
  died_at    bigint NOT NULL DEFAULT (date_part('epoch', statement_timestamp()) * 1000)::bigint,
  bytes      integer NOT NULL,
  properties bytea NOT NULL,
  body       bytea NOT NULL,
  PRIMARY KEY (topic_id, dead_id)
);
CREATE INDEX baton_dead_state ON baton_dead (topic_id, state, dead_id);
CREATE INDEX baton_dead_kept ON baton_dead (topic_id, kept, died_at);
