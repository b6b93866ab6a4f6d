package io.baton.broker;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Command;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.DefaultConsumer;
import com.rabbitmq.client.ShutdownSignalException;
import com.rabbitmq.client.TrafficListener;
import io.baton.message.Envelope;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import org.slf4j.LoggerFactory;

/**
 * One consumer on a connection of its own, from its start to its end. It is never cancelled: a
 * cancel would let the next consumer's messages overtake the unacknowledged ones. Closing the
 * connection returns them to the head of the queue, in order.
 */
public final class Feed {
  private final long maxBytes;
  private final Connection connection;
  private final Channel channel;
  private final Object publishing = new Object();
  private long heldBytes;
  private volatile boolean closed;

  Feed(Broker broker, String queue, long maxBytes) throws IOException, TimeoutException {
    this.maxBytes = maxBytes;
    connection = broker.connect(queue, new Gate());
    try {
      channel = connection.createChannel();
    } catch (IOException | RuntimeException e) {
      Broker.abort(connection);
      throw e;
    }
  }

  void consume(String queue, int prefetch, Consumer<Delivery> receiver, Runnable onEnd)
      throws IOException {
    channel.addShutdownListener(signal -> onEnd.run());
    channel.basicQos(prefetch);
    channel.basicConsume(
        queue,
        new DefaultConsumer(channel) {
          @Override
          public void handleDelivery(
              String consumer,
              com.rabbitmq.client.Envelope route,
              BasicProperties properties,
              byte[] body) {
            try {
              if (isOpen()) {
                receiver.accept(
                    new Delivery(
                        Feed.this,
                        route.getDeliveryTag(),
                        route.isRedeliver(),
                        new Envelope(asPublished(properties), body)));
              }
            } catch (RuntimeException | Error e) {
              close(); // Otherwise a later message's acknowledgement would cover this one.
              LoggerFactory.getLogger(Feed.class)
                  .error("Could not take a message from {}", queue, e);
            }
          }

          @Override
          public void handleCancel(String consumer) {
            close();
          }
        });
  }

  /** Returns the properties without the counters that a quorum queue adds to a redelivery. */
  static BasicProperties asPublished(BasicProperties properties) {
    Map<String, Object> headers = properties.getHeaders();
    if (headers == null
        || !(headers.containsKey("x-delivery-count") || headers.containsKey("x-acquired-count"))) {
      return properties;
    }
    Map<String, Object> own = new HashMap<>(headers);
    own.remove("x-delivery-count");
    own.remove("x-acquired-count");
    return properties.builder().headers(own).build();
  }

  public boolean isOpen() {
    return !closed && channel.isOpen();
  }

  /** A failure closes the feed, and the broker delivers the message again. */
  public void acknowledge(long tag, boolean andAllBefore) {
    try {
      channel.basicAck(tag, andAllBefore);
    } catch (IOException | ShutdownSignalException e) {
      close();
    }
  }

  /**
   * Publishes on the consumer's own channel. A confirm proves that this feed was the queue's
   * consumer when the notice was sent. Returns false, and closes the feed, if none comes.
   */
  boolean confirm(String exchange, Notice notice) throws InterruptedException {
    try {
      synchronized (publishing) {
        channel.confirmSelect();
        channel.basicPublish(exchange, "", notice.properties(), notice.body());
        if (channel.waitForConfirms(ReopeningChannel.CONFIRM_MILLIS)) {
          return true;
        }
      }
    } catch (IOException | TimeoutException | ShutdownSignalException e) {
      LoggerFactory.getLogger(Feed.class).debug("No confirm", e);
    }
    close();
    return false;
  }

  /** Says that delivered bodies of this size are no longer held in memory. */
  public synchronized void release(long bytes) {
    heldBytes -= bytes;
    notifyAll();
  }

  Channel channel() {
    return channel;
  }

  public void close() {
    synchronized (this) {
      closed = true;
      notifyAll();
    }
    Broker.abort(connection);
  }

  /**
   * Prefetch counts messages, and the client buffers all that it is sent. So the thread that reads
   * the socket waits here while too many bytes are held, and TCP holds up the broker.
   */
  private final class Gate implements TrafficListener {
    @Override
    public void read(Command command) {
      if (command.getMethod() instanceof AMQP.Basic.Deliver) {
        admit(((BasicProperties) command.getContentHeader()).getBodySize());
      }
    }

    @Override
    public void write(Command command) {}
  }

  private synchronized void admit(long bytes) {
    try {
      while (heldBytes > 0 && heldBytes + bytes > maxBytes && !closed) {
        wait();
      }
      heldBytes += bytes;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
