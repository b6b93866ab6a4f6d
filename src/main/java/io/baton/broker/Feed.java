package io.baton.broker;

import static java.util.Objects.requireNonNullElse;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Command;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.DefaultConsumer;
import com.rabbitmq.client.ShutdownSignalException;
import com.rabbitmq.client.TrafficListener;
import io.baton.message.Envelope;
import io.baton.support.MemoryPool;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * One consumer, from its start to its end, as a rule on a connection of its own. It is not
 * cancelled: a cancel would let the next consumer's messages overtake the unacknowledged ones.
 * Closing the connection returns them to the head of the queue, in order.
 */
public final class Feed {
  private static final long BRIEF_MILLIS = 2000;
  private final Broker broker;
  private final MemoryPool.Account memory;
  private final boolean ownsConnection;
  private final Connection connection;
  private final Channel channel;
  private final Object publishing = new Object();
  private final BrokerVersion version;
  private long heldBytes;
  private long unpackedBytes;
  private boolean full;
  private long deliveries;
  private volatile boolean delivered;
  private volatile boolean closed;

  /**
   * @param bytes null for a feed that never holds the broker up, and so can share its connection
   */
  Feed(Broker broker, String queue, @Nullable MemoryPool bytes)
      throws IOException, TimeoutException {
    this.broker = broker;
    memory = requireNonNullElse(bytes, MemoryPool.of(0)).open();
    ownsConnection = bytes != null;
    connection = ownsConnection ? broker.connect(queue, new Gate()) : broker.shared("baton.wills");
    version = BrokerVersion.of(connection);
    try {
      channel = connection.createChannel();
      if (ownsConnection) {
        channel.confirmSelect(); // Now, since a later answer would wait behind the deliveries.
      }
    } catch (IOException | RuntimeException e) {
      if (ownsConnection) {
        broker.abort(connection);
      }
      throw e;
    }
  }

  void whenEnded(Runnable action) {
    channel.addShutdownListener(signal -> action.run());
  }

  /** Returns the consumer's tag. */
  String consume(String queue, int prefetch, boolean exclusive, Consumer<Delivery> receiver)
      throws IOException {
    channel.basicQos(prefetch);
    return channel.basicConsume(
        queue,
        false,
        "",
        false,
        exclusive,
        QueueArguments.consumer(),
        new DefaultConsumer(channel) {
          @Override
          public void handleDelivery(
              String consumer,
              com.rabbitmq.client.Envelope route,
              BasicProperties properties,
              byte[] body) {
            delivered = true;
            try {
              if (isOpen()) {
                receiver.accept(
                    new Delivery(
                        Feed.this,
                        route.getDeliveryTag(),
                        route.isRedeliver(),
                        route.getExchange(),
                        route.getRoutingKey(),
                        new Envelope(asPublished(properties), body),
                        Envelope.weigh(properties, body.length)));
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

  boolean hasDelivered() {
    return delivered;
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
   *
   * @param patient whether to wait on for as long as there is a known reason for the delay
   */
  boolean confirm(String exchange, Notice notice, boolean patient) throws InterruptedException {
    try {
      synchronized (publishing) {
        channel.basicPublish(exchange, "", notice.properties(), notice.body());
        if (awaitConfirm(patient)) {
          return true;
        }
      }
    } catch (IOException | TimeoutException | ShutdownSignalException e) {
      LoggerFactory.getLogger(Feed.class).debug("No confirm", e);
    }
    close();
    return false;
  }

  /**
   * A confirm comes behind all the deliveries that the broker has already sent, and none comes
   * during an alarm. Closing the feed would cure neither: the next one would begin with the same
   * wait.
   */
  private boolean awaitConfirm(boolean patient) throws InterruptedException, TimeoutException {
    while (true) {
      long before = deliveries();
      try {
        return channel.waitForConfirms(patient ? ReopeningChannel.CONFIRM_MILLIS : BRIEF_MILLIS);
      } catch (TimeoutException e) {
        if (!patient || !(isReadingOn(before) || broker.alarm().isPresent())) {
          throw e;
        }
      }
    }
  }

  private synchronized long deliveries() {
    return deliveries;
  }

  private synchronized boolean isReadingOn(long deliveriesBefore) {
    return full || deliveries > deliveriesBefore;
  }

  /** Says that deliveries of this size are no longer held in memory. */
  public synchronized void release(long bytes) {
    heldBytes -= bytes;
    memory.set(closed ? 0 : heldBytes);
    notifyAll();
  }

  /** Counts memory that was made from deliveries, as by a split. Negative bytes give it back. */
  public synchronized void unpacked(long bytes) {
    unpackedBytes += bytes;
    notifyAll();
  }

  /** Waits while much of that is held. The gate cannot, since small deliveries may make much. */
  public synchronized void awaitRoomToUnpack() throws InterruptedException {
    while (unpackedBytes > memory.limit() / 2 && isOpen()) {
      wait(100);
    }
  }

  BrokerVersion version() {
    return version;
  }

  Channel channel() {
    return channel;
  }

  public void close() {
    synchronized (this) {
      closed = true;
      memory.set(0);
      notifyAll();
    }
    if (ownsConnection) {
      broker.abort(connection);
    } else {
      broker.abort(channel);
    }
  }

  /**
   * Prefetch counts messages, and the client buffers all that it is sent. So the thread that reads
   * the socket waits here while too many bytes are held, and TCP holds up the broker.
   */
  private final class Gate implements TrafficListener {
    @Override
    public void read(Command command) {
      if (command.getMethod() instanceof AMQP.Basic.Deliver) {
        BasicProperties properties = (BasicProperties) command.getContentHeader();
        admit(Envelope.weigh(properties, properties.getBodySize()));
      }
    }

    @Override
    public void write(Command command) {}
  }

  private synchronized void admit(long bytes) {
    try {
      while (heldBytes > 0 && heldBytes + bytes > memory.limit() && !closed) {
        full = true;
        wait();
      }
      full = false;
      deliveries++;
      heldBytes += bytes;
      memory.set(closed ? 0 : heldBytes);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
