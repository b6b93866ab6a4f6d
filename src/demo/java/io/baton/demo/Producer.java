package io.baton.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** An ordinary producer: one channel, persistent messages, publisher confirms. */
public final class Producer implements Resource {
  private static final int UNCONFIRMED_LIMIT = 2000;
  private static final long CONFIRM_TIMEOUT_MILLIS = 60_000;

  private final Broker broker;
  private final String topic;
  private final List<Sent> confirmed = new ArrayList<>();
  private volatile @Nullable Channel channel;

  /** Publishes to the exchange named {@code topic}, with that name as the routing key. */
  public Producer(Broker broker, String topic) {
    this.broker = broker;
    this.topic = topic;
  }

  /** Returns once the broker has confirmed them all. After a failure it may be called again. */
  public synchronized void publish(List<Sent> messages) {
    for (int from = 0; from < messages.size(); from += UNCONFIRMED_LIMIT) {
      List<Sent> part = messages.subList(from, Math.min(messages.size(), from + UNCONFIRMED_LIMIT));
      confirm(
          open -> {
            for (Sent message : part) {
              open.basicPublish(topic, topic, properties(message), message.body().getBytes(UTF_8));
            }
            return part;
          });
      confirmed.addAll(part);
    }
  }

  public void publish(Sent... messages) {
    publish(List.of(messages));
  }

  /** Publishes a message of any form. It is left out of {@link #confirmed}. */
  public synchronized void publishRaw(AMQP.BasicProperties properties, byte[] body) {
    confirm(
        open -> {
          open.basicPublish(topic, topic, properties, body);
          return properties;
        });
  }

  /** What the broker has confirmed, in order, duplicates included. */
  public synchronized List<Sent> confirmed() {
    return List.copyOf(confirmed);
  }

  /** The properties that {@link #publish} gives a message: its ids are headers. */
  public static AMQP.BasicProperties properties(Sent message) {
    Map<String, Object> headers = new HashMap<>();
    headers.put("msgID", message.msgId());
    if (message.batchNo() != null) {
      headers.put("batchNo", message.batchNo());
    }
    return new AMQP.BasicProperties.Builder()
        .contentType("application/json")
        .deliveryMode(2)
        .headers(headers)
        .build();
  }

  private void confirm(Broker.ChannelWork<?> publishing) {
    try {
      Channel open = openChannel();
      publishing.apply(open);
      open.waitForConfirmsOrDie(CONFIRM_TIMEOUT_MILLIS);
    } catch (IOException | TimeoutException e) {
      throw new IllegalStateException("The broker did not confirm a publish to " + topic, e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException("Interrupted while publishing to " + topic, e);
    }
  }

  private Channel openChannel() throws IOException {
    Channel open = channel;
    if (open == null || !open.isOpen()) {
      close();
      Connection connection = broker.connect();
      open = connection.createChannel();
      channel = open;
      open.confirmSelect();
    }
    return open;
  }

  @Override
  public void close() {
    Channel open = channel;
    if (open != null) {
      open.getConnection().abort(1000);
    }
  }
}
