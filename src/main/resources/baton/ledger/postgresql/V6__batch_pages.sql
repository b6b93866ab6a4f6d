-- A group may rewrite every row of a page. A new version that fits on its page needs no index entry,
-- and so no check against all the versions that an old snapshot keeps.
-- This can wait for a vacuum, so it shares its transaction with no lock that would stop other nodes.
ALTER TABLE baton_batch SET (fillfactor = 50);
