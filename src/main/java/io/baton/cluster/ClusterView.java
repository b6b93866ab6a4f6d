package io.baton.cluster;

import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** What an operator sees of a topic's nodes, and can tell all of them. */
public interface ClusterView {
  /** The engine, while this node may own batches. */
  Optional<Engine> engine();

  /** How many batches this node owns. */
  default int batches() {
    return engine().map(Engine::batches).orElse(0);
  }

  List<NodeStatus> nodes();

  /** Stops or resumes the handlers on all nodes, each between two messages. */
  void pause(boolean on) throws IOException, InterruptedException;

  /** Whether this node is the one that purges its ledger for now. */
  default boolean purges() {
    return true;
  }

  /** Empty under the strategy claim, which has no leader. */
  default Optional<Leadership> leadership() {
    return Optional.empty();
  }
}
