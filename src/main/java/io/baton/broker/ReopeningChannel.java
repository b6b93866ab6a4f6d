package io.baton.broker;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.ShutdownSignalException;
import io.baton.support.Causes;
import io.baton.support.Text;
import io.baton.support.Threads;
import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** A channel that is opened when needed, and again after a failure. One user at a time. */
final class ReopeningChannel {
  static final long CONFIRM_MILLIS = 10_000;

  interface Opener {
    Channel open() throws IOException, TimeoutException;
  }

  interface Use<T> {
    T on(Channel channel) throws IOException, TimeoutException, InterruptedException;
  }

  private final Opener opener;
  private @Nullable Channel channel;
  private volatile boolean returned;

  ReopeningChannel(Opener opener) {
    this.opener = opener;
  }

  synchronized <T> T use(Use<T> use) throws IOException, InterruptedException {
    try {
      if (channel == null || !channel.isOpen()) {
        channel = opener.open();
        channel.addReturnListener(message -> returned = true);
      }
      return use.on(channel);
    } catch (TimeoutException | ShutdownSignalException e) {
      discard();
      throw new IOException(e);
    } catch (IOException | RuntimeException | InterruptedException e) {
      discard(); // An answer may still come, and must not be taken for the next request's.
      throw e;
    }
  }

  private void discard() {
    Channel stale = channel;
    channel = null;
    if (stale != null && stale.isOpen()) {
      Threads.named("baton.close", 0).newThread(() -> abort(stale)).start(); // It may wait long.
    }
  }

  private static void abort(Channel channel) {
    try {
      channel.abort();
    } catch (IOException | RuntimeException e) {
      LoggerFactory.getLogger(ReopeningChannel.class).debug("A channel did not close cleanly", e);
    }
  }

  /** Returns once a queue has confirmed the message. */
  void publish(String exchange, String routingKey, BasicProperties properties, byte[] body)
      throws IOException, InterruptedException {
    use(
        open -> {
          returned = false;
          open.basicPublish(exchange, routingKey, true, properties, body);
          if (!open.waitForConfirms(CONFIRM_MILLIS) || returned) {
            throw new IOException(
                "The broker did not take a message for "
                    + Text.quote(exchange.isEmpty() ? routingKey : exchange)
                    + (returned ? ": no queue is bound" : ": a queue is full or unavailable"));
          }
          return true;
        });
  }

  /** What the broker said when it closed the channel, if that is what happened. */
  static Optional<AMQP.Channel.Close> reply(IOException error) {
    return Causes.find(error, ShutdownSignalException.class)
        .map(ShutdownSignalException::getReason)
        .filter(AMQP.Channel.Close.class::isInstance)
        .map(AMQP.Channel.Close.class::cast);
  }

  static boolean replied(IOException error, int code) {
    return reply(error).filter(close -> close.getReplyCode() == code).isPresent();
  }
}
