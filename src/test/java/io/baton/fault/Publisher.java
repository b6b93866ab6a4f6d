package io.baton.fault;

import com.rabbitmq.client.ShutdownSignalException;
import io.baton.demo.Broker;
import io.baton.demo.Producer;
import io.baton.demo.Sent;
import io.baton.rig.Rig;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A producer that outlasts its broker: it sends what was not confirmed again, before all else. */
final class Publisher {
  private final List<Producer> producers;
  private final List<Sent> confirmed = new ArrayList<>();
  private final Map<String, Long> firstSentNanos = new HashMap<>();
  private final Map<String, Long> confirmedNanos = new HashMap<>();
  private List<Sent> heldBack = List.of();
  private int current;

  /** After a failure it turns to the next of the brokers. */
  Publisher(Rig rig, List<Broker> brokers) {
    producers =
        brokers.stream()
            .map(broker -> rig.scope().open(() -> new Producer(broker, rig.topic())))
            .toList();
  }

  void publish(List<Sent> messages) {
    publish(messages, messages);
  }

  /**
   * @param expected what the handler should get for these messages, and in which order
   */
  synchronized void publish(List<Sent> messages, List<Sent> expected) {
    long now = System.nanoTime();
    messages.forEach(message -> firstSentNanos.putIfAbsent(message.msgId(), now));
    if (!tryOnce(messages)) {
      Rig.await("a confirmed publish").pollInSameThread().until(() -> tryOnce(messages));
    }
    confirmed.addAll(expected);
    expected.forEach(message -> confirmedNanos.putIfAbsent(message.msgId(), System.nanoTime()));
  }

  /** Adds a duplicate from the middle of the run so far, which only the ledger can recognise. */
  synchronized void publishWithOldDuplicate(List<Sent> messages) {
    publish(withOldDuplicate(messages));
  }

  /** The same, but every other step goes out only after the next one. */
  synchronized void publishOutOfOrder(List<Sent> step) {
    if (heldBack.isEmpty()) {
      heldBack = step;
      return;
    }
    List<Sent> later = withOldDuplicate(step);
    publish(concat(later, heldBack), concat(heldBack, later));
    heldBack = List.of();
  }

  private List<Sent> withOldDuplicate(List<Sent> messages) {
    return confirmed.isEmpty()
        ? messages
        : concat(messages, List.of(confirmed.get(confirmed.size() / 2)));
  }

  private static List<Sent> concat(List<Sent> first, List<Sent> second) {
    return Stream.concat(first.stream(), second.stream()).toList();
  }

  private boolean tryOnce(List<Sent> messages) {
    try {
      producers.get(current).publish(messages);
      return true;
    } catch (IllegalStateException | ShutdownSignalException unconfirmed) {
      producers.get(current).close();
      current = (current + 1) % producers.size();
      return false;
    }
  }

  synchronized List<Sent> confirmed() {
    return List.copyOf(confirmed);
  }

  /** How many different messages are confirmed. */
  synchronized int count() {
    return confirmedNanos.size();
  }

  synchronized Map<String, Long> confirmedNanos() {
    return Map.copyOf(confirmedNanos);
  }

  /** When each message first left for the broker. No node can have had it earlier. */
  synchronized Map<String, Long> firstSentNanos() {
    return Map.copyOf(firstSentNanos);
  }
}
