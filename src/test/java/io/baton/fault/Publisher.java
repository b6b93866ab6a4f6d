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

/** A producer that outlasts its broker: it sends what was not confirmed again, before all else. */
final class Publisher {
  private final List<Producer> producers;
  private final List<Sent> confirmed = new ArrayList<>();
  private final Map<String, Long> firstSentNanos = new HashMap<>();
  private int current;

  /** After a failure it turns to the next of the brokers. */
  Publisher(Rig rig, List<Broker> brokers) {
    producers =
        brokers.stream()
            .map(broker -> rig.scope().open(() -> new Producer(broker, rig.topic())))
            .toList();
  }

  synchronized void publish(List<Sent> messages) {
    long now = System.nanoTime();
    messages.forEach(message -> firstSentNanos.putIfAbsent(message.msgId(), now));
    if (!tryOnce(messages)) {
      Rig.await("a confirmed publish").pollInSameThread().until(() -> tryOnce(messages));
    }
    confirmed.addAll(messages);
  }

  /** Adds a duplicate from the middle of the run so far, which only the ledger can recognise. */
  synchronized void publishWithOldDuplicate(List<Sent> messages) {
    List<Sent> all = new ArrayList<>(messages);
    if (!confirmed.isEmpty()) {
      all.add(confirmed.get(confirmed.size() / 2));
    }
    publish(all);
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

  /** When each message first left for the broker. No node can have had it earlier. */
  synchronized Map<String, Long> firstSentNanos() {
    return Map.copyOf(firstSentNanos);
  }
}
