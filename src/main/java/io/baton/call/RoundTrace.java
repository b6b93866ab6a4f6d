package io.baton.call;

import org.apache.camel.Exchange;
import org.jspecify.annotations.Nullable;

/** Is told of one round's calls, one after the other, on their thread. */
interface RoundTrace {
  RoundTrace OFF = new RoundTrace() {};

  /** May change the exchange's headers. */
  default void begin(Call call, Exchange exchange) {}

  /** The call that began last has returned. */
  default void end(@Nullable Throwable error) {}

  /**
   * The round is over, and so is its transaction.
   *
   * @param outcome null if the round broke off
   */
  default void report(@Nullable Outcome outcome) {}
}
