package io.baton.fault;

/** A time in which a node was stopped, on the clock of {@link System#nanoTime}. */
record Freeze(String node, long fromNanos, long untilNanos) {}
