package io.baton.runtime;

import io.baton.broker.Broker;
import io.baton.broker.NodeLinks;
import io.baton.broker.QueueConsumer;
import io.baton.broker.SourceQueue;
import io.baton.broker.Topology;
import io.baton.cluster.Strategy;
import io.baton.cluster.claim.ClaimStrategy;
import io.baton.cluster.claim.SourceReader;
import io.baton.intake.Storer;
import io.baton.ledger.Ledger;
import io.baton.support.MemoryBudget;
import io.baton.support.MemoryPool;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * What consumes for a topic's storer: the intake's consumer, and the source queue's if it has one.
 */
final class IntakeConsumers {
  private final List<QueueConsumer> all = new ArrayList<>();
  private final QueueConsumer intake;
  private final BooleanSupplier wanted;
  private final @Nullable SourceReader reader;

  IntakeConsumers(
      Broker broker, Topology topology, Strategy strategy, Ledger ledger, MemoryBudget memory) {
    reader = strategy instanceof ClaimStrategy claim ? claim.reader() : null;
    // The reader takes the redriven messages too, since two storers would keep fencing each other.
    wanted = reader == null ? strategy::wantsIntake : reader::isMine;
    MemoryPool bytes = reader == null ? memory.intake() : memory.notices();
    intake =
        new QueueConsumer(
            broker,
            topology.intake(),
            new QueueConsumer.Window(Storer.prefetch(topology.topic()), bytes),
            topology::ensure,
            wanted);
    all.add(intake);
    if (reader != null) {
      all.add(
          new SourceQueue(broker, topology, memory.intake(), reader, ledger.problems()).consumer());
    }
  }

  /** The intake's comes first. */
  List<QueueConsumer> all() {
    return all;
  }

  void reconsider() {
    all.forEach(QueueConsumer::reconsider);
  }

  /** Offers this node as the source queue's reader, for as long as it reaches the broker. */
  void startReading(NodeLinks links, StopSequence stop) {
    if (reader != null) {
      stop.add(reader);
      reader.start(() -> intake.isStarted() && links.ownQueue().isConsuming(), this::reconsider);
    }
  }

  boolean isConsuming() {
    return intake.isConsuming();
  }

  /** Whether the intake is consumed, if this node should do so. */
  boolean areUp() {
    return intake.isConsuming() || !wanted.getAsBoolean();
  }
}
