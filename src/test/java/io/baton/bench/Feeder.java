package io.baton.bench;

import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.Channel;
import io.baton.demo.Producer;
import io.baton.demo.Sent;
import io.baton.rig.Rig;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.UUID;
import java.util.function.IntFunction;

/** Publishes messages of 256 bytes to one topic, in batches that the caller names. */
final class Feeder implements AutoCloseable {
  private final com.rabbitmq.client.Connection connection;
  private final Channel channel;
  private final String topic;

  Feeder(Rig rig, String topic) throws IOException {
    this.topic = topic;
    connection = rig.broker().connect();
    channel = connection.createChannel();
    channel.confirmSelect();
  }

  /** Returns when the broker has confirmed them all. */
  void send(int count, IntFunction<String> batchNo) throws IOException, InterruptedException {
    sendTo(topic, topic, count, batchNo);
  }

  void fill(String queue, int count, IntFunction<String> batchNo)
      throws IOException, InterruptedException {
    sendTo("", queue, count, batchNo);
  }

  private void sendTo(String exchange, String key, int count, IntFunction<String> batchNo)
      throws IOException, InterruptedException {
    for (int i = 1; i <= count; i++) {
      Sent message = new Sent(Probe.PREFIX + System.nanoTime(), batchNo.apply(i), "");
      channel.basicPublish(exchange, key, Producer.properties(message), Load.BODY);
      if (i % 4000 == 0 || i == count) {
        channel.waitForConfirmsOrDie();
      }
    }
  }

  /** Sends a message whose time to the handler the probe notes, and returns its msgID. */
  String watch(String batchNo) throws IOException {
    String msgId = Probe.PREFIX + System.nanoTime();
    send(Map.of("msgID", msgId, "batchNo", batchNo, Probe.SENT_AT, System.nanoTime()), null);
    return msgId;
  }

  /** Sends a message whose msgID is a random UUID, without waiting for its confirm. */
  void sendWithUuid(String batchNo) throws IOException {
    send(
        Map.of("msgID", UUID.randomUUID().toString(), "batchNo", batchNo),
        Probe.PREFIX + System.nanoTime());
  }

  private void send(Map<String, Object> headers, String messageId) throws IOException {
    channel.basicPublish(
        topic,
        topic,
        new BasicProperties.Builder().deliveryMode(2).messageId(messageId).headers(headers).build(),
        Load.BODY);
  }

  /** Waits for a watched message, and returns how long it took. */
  static double millisOf(String msgId, ProbeMBean probe) {
    return Rig.await("the call for " + msgId)
            .atMost(Duration.ofMinutes(3))
            .until(() -> probe.nanosOf(msgId), nanos -> nanos >= 0)
        / 1e6;
  }

  @Override
  public void close() {
    connection.abort();
  }
}
