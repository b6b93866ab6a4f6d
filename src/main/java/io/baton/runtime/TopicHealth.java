package io.baton.runtime;

import io.baton.broker.NodeLinks;
import io.baton.call.HandlerHealth;
import io.baton.cluster.Engine;
import io.baton.cluster.Leadership;
import io.baton.cluster.Strategy;
import io.baton.support.Problems;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The one account of whether a started topic can work on this node, and why its work is held up.
 */
public final class TopicHealth {
  /** For a stall that no part has given a cause for. */
  private static final String NOTHING_FINISHES =
      "The backlog has not moved for a while: the handler's calls have not returned, or none has begun.";

  private final Strategy.Parts cluster;
  private final NodeLinks links;
  private final IntakeConsumers intake;
  private final Problems problems;
  private final HandlerHealth handler;
  private final Watches watches;

  /** What is found out in the background. */
  record Watches(
      TopologyWatch topology,
      ProgressWatch progress,
      PeerProblems peers,
      Supplier<List<String>> warnings) {}

  TopicHealth(
      Strategy.Parts cluster,
      NodeLinks links,
      IntakeConsumers intake,
      Problems problems,
      HandlerHealth handler,
      Watches watches) {
    this.cluster = cluster;
    this.links = links;
    this.intake = intake;
    this.problems = problems;
    this.handler = handler;
    this.watches = watches;
  }

  /** Why this node could not take the topic's work now, if that is so. */
  public Optional<String> whyNotReady() {
    return problems
        .whyNotReady()
        .or(cluster.strategy()::whyNotReady)
        .or(
            () ->
                links.areUp() && intake.areUp()
                    ? Optional.empty()
                    : Optional.of("not consuming from the broker"));
  }

  /** Whether this node's calls show the service behind the handler to be away. */
  public boolean isHandlerDown() {
    return handler.isDown();
  }

  /** Whether any node consumes the intake, as far as this one knows. */
  public boolean isConsumed() {
    boolean counted =
        watches.topology().depths().filter(now -> now.intake().consumers() > 0).isPresent();
    return cluster
        .view()
        .leadership()
        .map(lead -> lead.leader().isPresent())
        .orElse(counted || intake.isConsuming());
  }

  /**
   * How many messages wait in the intake and the source queue. Null while the broker does not say.
   */
  public @Nullable Long queued() {
    return watches.topology().depths().map(TopologyWatch.Depths::queued).orElse(null);
  }

  /** Null while the broker does not say. */
  public @Nullable Long inDeadQueue() {
    return watches.topology().depths().map(now -> now.dead().messages()).orElse(null);
  }

  /** Why the topic's work is held up, on any node. This asks no server. */
  List<String> problems() {
    List<String> all = new ArrayList<>(onThisNode());
    all.addAll(watches.progress().inLedger());
    String pin =
        cluster
            .view()
            .leadership()
            .flatMap(Leadership::pin)
            .map(ip -> " The pin is at " + ip + ".")
            .orElse("");
    all.addAll(watches.peers().all());
    if (all.isEmpty() && watches.progress().ledgerStands()) {
      all.add(NOTHING_FINISHES);
    }
    watches.progress().inIntake(isConsumed()).ifPresent(problem -> all.add(problem + pin));
    return all;
  }

  /** What the other nodes cannot see for themselves. With a leader, they have other ledgers. */
  List<String> ownProblems() {
    List<String> own = new ArrayList<>(onThisNode());
    if (cluster.view().leadership().isPresent()) {
      own.addAll(watches.progress().inLedger());
      if (own.isEmpty() && watches.progress().ledgerStands()) {
        own.add(NOTHING_FINISHES);
      }
    }
    return own;
  }

  private List<String> onThisNode() {
    List<String> found = new ArrayList<>(problems.all());
    long failing = cluster.view().engine().map(Engine::failingBatches).orElse(0L);
    if (handler.isDown()
        && !handler.isRelieved()
        && cluster.view().engine().filter(Engine::hasWork).isPresent()) {
      found.add(
          "The handler is down: its calls keep failing, as they do in an outage of its service.");
    } else if (failing > 0) {
      found.add(
          "A batch has not moved for a while, since the handler keeps failing on it. Such batches: "
              + failing
              + ".");
    }
    return found;
  }

  /** What weakens a promise on a server: the broker's policies, and an old snapshot. */
  public List<String> warnings() {
    return watches.warnings().get();
  }
}
