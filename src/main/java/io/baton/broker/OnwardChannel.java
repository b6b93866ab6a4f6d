package io.baton.broker;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ShutdownSignalException;
import io.baton.message.Envelope;
import io.baton.support.Text;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import org.slf4j.LoggerFactory;

/** A channel with one publish at a time, so that whatever the broker says is about that one. */
final class OnwardChannel {
  /** A message with its address. */
  record Publish(String exchange, String routingKey, Envelope message) {
    String address() {
      return (exchange.isEmpty() ? "the default exchange" : "the exchange " + Text.quote(exchange))
          + " with the routing key "
          + Text.quote(routingKey);
    }
  }

  private final Channel channel;
  private volatile CompletableFuture<Void> answer = new CompletableFuture<>();
  private volatile String address = "";
  private volatile boolean returned;

  OnwardChannel(Connection connection) throws IOException {
    channel =
        connection
            .openChannel()
            .orElseThrow(
                () ->
                    new IOException(
                        "The broker allows no more channels. Raise its channel_max, or lower the"
                            + " topic's concurrency"));
    channel.confirmSelect();
    channel.addReturnListener(message -> returned = true); // A return comes before its confirm.
    channel.addConfirmListener((tag, multiple) -> confirmed(), (tag, multiple) -> refused());
    channel.addShutdownListener(signal -> answer.completeExceptionally(failure(signal)));
  }

  /** The result completes once a queue has the message, or fails with an {@link IOException}. */
  CompletableFuture<Void> send(Publish publish) {
    CompletableFuture<Void> own = new CompletableFuture<>();
    address = publish.address();
    returned = false;
    answer = own;
    Envelope message = publish.message();
    try {
      channel.basicPublish(
          publish.exchange(), publish.routingKey(), true, message.properties(), message.body());
    } catch (ShutdownSignalException e) {
      own.completeExceptionally(failure(e));
    } catch (IOException e) {
      own.completeExceptionally(lost(e));
    }
    return own;
  }

  private void confirmed() {
    if (returned) {
      answer.completeExceptionally(
          new IOException(
              "No queue is bound to %s. Bind one, or give the exchange an alternate exchange"
                  .formatted(address)));
    } else {
      answer.complete(null);
    }
  }

  private void refused() {
    answer.completeExceptionally(
        new BrokerUnavailableException(
            "A queue behind "
                + address
                + " is full or unavailable. Let its consumers catch up, or raise its limit"));
  }

  private IOException failure(ShutdownSignalException signal) {
    if (!(signal.getReason() instanceof AMQP.Channel.Close close)) {
      return lost(signal);
    }
    String cure =
        switch (close.getReplyCode()) {
          case AMQP.NOT_FOUND -> ". Declare that exchange, or correct its name";
          case AMQP.ACCESS_REFUSED -> ". Let the node's user write to that exchange";
          default -> "";
        };
    return new IOException(
        "The broker refuses a message for %s: %s%s".formatted(address, close.getReplyText(), cure));
  }

  private IOException lost(Exception cause) {
    return new BrokerUnavailableException(
        "The connection to the broker was lost before it confirmed: " + Text.cause(cause));
  }

  boolean isOpen() {
    return channel.isOpen();
  }

  /** It may wait long. */
  void close() {
    try {
      channel.abort();
    } catch (IOException | RuntimeException e) {
      LoggerFactory.getLogger(OnwardChannel.class).debug("A channel did not close cleanly", e);
    }
  }
}
