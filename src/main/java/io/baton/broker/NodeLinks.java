package io.baton.broker;

import io.baton.support.MemoryPool;

/**
 * How this node and a topic's other nodes hear of each other.
 *
 * @param notices sends to all of them
 * @param ownQueue receives what any of them sends
 * @param will tells them when this node is gone
 */
public record NodeLinks(NoticePublisher notices, QueueConsumer ownQueue, Will will) {
  private static final int PREFETCH = 64;

  /** Makes the three parts without starting them. */
  public static NodeLinks create(
      Broker broker, Topology topology, String process, MemoryPool bytes) {
    return new NodeLinks(
        new NoticePublisher(broker, topology),
        new QueueConsumer(
                broker,
                topology.nodeQueue(),
                new QueueConsumer.Window(PREFETCH, bytes),
                new NodeQueueKeeper(topology, broker.publishes()),
                () -> true)
            .seldomChecked(),
        new Will(broker, topology, process));
  }

  public boolean areUp() {
    return ownQueue.isConsuming() && will.isHeld();
  }
}
