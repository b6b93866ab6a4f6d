package io.baton.fault;

/** An operator's correction or discard of a spoiled message, and when it was known to be done. */
record Repair(String msgId, boolean discarded, long doneNanos) {}
