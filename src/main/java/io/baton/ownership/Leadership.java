package io.baton.ownership;

import io.baton.support.Ip;
import java.io.IOException;
import java.util.Optional;

/** What an operator sees of a strategy with one leader. */
public interface Leadership {
  /** The id and address of the node that consumes the intake. */
  Optional<String> leader();

  boolean isMine();

  /** Empty unless the strategy is pinned. */
  Optional<Ip> pin();

  /** Returns a warning if no live node has that address. */
  Optional<String> movePin(Ip ip) throws IOException, InterruptedException;

  /** One line for the health details. */
  String describe();
}
