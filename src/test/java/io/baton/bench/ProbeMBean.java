package io.baton.bench;

/** How the benchmark reaches a {@link Probe}, in its own process or in a node's. */
public interface ProbeMBean {
  /** Begins a run. Ids are then expected to be the clock's nanoseconds, if it is timed. */
  void reset(int delayMillis, boolean timed);

  /** Returns the calls so far, once there are this many or the time is up. */
  long await(long calls, long millis) throws InterruptedException;

  /** Calls that repeated a message, or came behind a later one of their batch. */
  long getFaults();

  long[] getLatencies();

  /** The calls that have failed, as all do for a batch whose name begins with "poison". */
  long getFailures();

  /** Those of them that were a message's first. */
  long getFirstFailures();

  /** For a message whose header "sentAt" has the clock's nanoseconds: how long it took, or -1. */
  long nanosOf(String msgId);
}
