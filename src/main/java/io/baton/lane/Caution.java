package io.baton.lane;

/**
 * How a lane keeps its next messages apart, after they have failed together with others. They go in
 * ever smaller rounds, until the bad one is alone.
 *
 * @param limit the most messages, of whichever batches, in a round that has one of them
 * @param end the position from which messages are under no suspicion
 * @param culprit the position of one that is known to have failed, or 0
 */
public record Caution(int limit, long end, long culprit) {
  static final Caution NONE = new Caution(Integer.MAX_VALUE, 0, 0);

  /** The limit for a round that has the message at this position. */
  int limitAt(long position) {
    if (position == culprit) {
      return 1;
    }
    return position < end ? limit : Integer.MAX_VALUE;
  }

  /** How many messages from this position on have that same limit. */
  long runFrom(long position) {
    long next = position < culprit ? culprit : end;
    return position < next ? next - position : Long.MAX_VALUE;
  }
}
