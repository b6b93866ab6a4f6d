package io.baton.cluster;

import io.baton.support.Ip;
import java.io.IOException;
import java.util.Optional;

/** What an operator sees of a strategy with one leader. */
public interface Leadership {
  /** The node that consumes the intake. */
  record Leader(String id, Ip ip) {
    @Override
    public String toString() {
      return id + " at " + ip;
    }
  }

  Optional<Leader> leader();

  boolean isMine();

  /** Empty unless the strategy is pinned. */
  Optional<Ip> pin();

  /** Returns a warning if no live node has that address. */
  Optional<String> movePin(Ip ip) throws IOException, InterruptedException;

  /** One line for the health details. */
  String describe();
}
