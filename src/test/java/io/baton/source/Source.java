package io.baton.source;

import static io.baton.stall.Waits.soon;
import static org.assertj.core.api.Assertions.assertThat;

import io.baton.demo.Broker;
import io.baton.demo.Sent;
import io.baton.promise.TestTopic;
import io.baton.rig.NodePlan;
import io.baton.rig.Rig;
import io.baton.rig.Traffic;
import java.time.Duration;
import java.util.Map;

/** A user's queue, the exchange through which producers fill it, and the topic that reads it. */
record Source(Rig rig, TestTopic topic, Map<String, Object> arguments) {
  static final Map<String, Object> CLASSIC = Map.of("x-queue-type", "classic");
  static final Map<String, Object> QUORUM = Map.of("x-queue-type", "quorum");

  /** Adds the topic to the plan, and declares its queue. */
  static Source add(Rig rig, NodePlan plan, Map<String, Object> arguments) {
    Source source = addMissing(rig, plan, arguments);
    source.declare();
    return source;
  }

  /** The same, but the queue does not exist until {@link #declare}. */
  static Source addMissing(Rig rig, NodePlan plan, Map<String, Object> arguments) {
    Source source = new Source(rig, TestTopic.add(rig, plan), arguments);
    plan.set(source.topic().setting("source-queue"), source.queue());
    rig.scope().onClose(() -> rig.broker().withChannel(on -> on.queueDelete(source.queue())));
    return source;
  }

  String queue() {
    return "legacy." + topic.name();
  }

  void declare() {
    broker().declareBoundQueue(topic.name(), queue(), arguments);
  }

  /** The messages that no consumer holds. Fails if the queue does not exist. */
  long ready() {
    return broker().readyMessages(queue());
  }

  long consumers() {
    return broker().withChannel(channel -> channel.consumerCount(queue()));
  }

  void awaitConsumers(long count) {
    soon(count + " consumers on " + queue()).until(() -> consumers() == count);
  }

  /** Publishes a hundred messages a second, none of them twice. */
  Traffic startTraffic() {
    return Traffic.start(
        rig,
        step -> topic.producer().publish(step.stream().distinct().toList()),
        10,
        Duration.ofMillis(100));
  }

  /** Checks, once no node runs, that the queue is empty and otherwise as it was declared. */
  void assertEmptyAndUnchanged() {
    awaitConsumers(0);
    assertThat(ready()).as("the messages left in %s", queue()).isZero();
    // The broker refuses this if an argument differs.
    broker().withChannel(channel -> channel.queueDeclare(queue(), true, false, false, arguments));
    // A queue that had been deleted and declared again would have lost its binding.
    topic.producer().publish(Sent.step("afterwards", 1));
    soon("the binding to work").until(() -> ready() == 1);
  }

  private Broker broker() {
    return rig.broker();
  }
}
