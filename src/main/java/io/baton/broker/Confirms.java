package io.baton.broker;

import com.rabbitmq.client.ConfirmListener;
import java.util.BitSet;

/** Which of a run of publishes the broker has taken, by their index in that run. */
final class Confirms implements ConfirmListener {
  private final long first;
  private final BitSet answered = new BitSet();
  private final BitSet taken = new BitSet();

  /**
   * @param first the channel's number for the first of them
   */
  Confirms(long first) {
    this.first = first;
  }

  @Override
  public synchronized void handleAck(long number, boolean andAllBefore) {
    taken.or(answer(number, andAllBefore));
  }

  @Override
  public synchronized void handleNack(long number, boolean andAllBefore) {
    answer(number, andAllBefore);
  }

  /** Returns those that had no answer yet. */
  private BitSet answer(long number, boolean andAllBefore) {
    int index = (int) (number - first);
    BitSet now = new BitSet();
    if (index >= 0) {
      now.set(andAllBefore ? 0 : index, index + 1);
    }
    now.andNot(answered);
    answered.or(now);
    return now;
  }

  synchronized BitSet taken() {
    return (BitSet) taken.clone();
  }
}
