package io.baton.broker;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.ShutdownSignalException;
import io.baton.message.Envelope;
import io.baton.support.Causes;
import io.baton.support.Deadline;
import io.baton.support.Text;
import java.io.IOException;
import java.time.Duration;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** A channel that is opened when needed, and again after a failure. One user at a time. */
final class ReopeningChannel {
  static final long CONFIRM_MILLIS = 10_000;

  interface Opener {
    Channel open() throws IOException, TimeoutException;
  }

  interface Use<T> {
    T on(Channel channel) throws IOException, TimeoutException, InterruptedException;
  }

  /** A queue has not taken all of the messages. */
  static final class NotTaken extends IOException {
    /** The indexes of those that it has taken. */
    final BitSet taken;

    NotTaken(String message, BitSet taken) {
      super(message);
      this.taken = taken;
    }
  }

  private final Broker broker;
  private final Opener opener;
  private @Nullable Channel channel;
  private volatile boolean returned;

  ReopeningChannel(Broker broker, Opener opener) {
    this.broker = broker;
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
    if (stale != null) {
      broker.abort(stale);
    }
  }

  /** Returns once a queue has confirmed the message. */
  void publish(String exchange, String routingKey, BasicProperties properties, byte[] body)
      throws IOException, InterruptedException {
    publish(exchange, routingKey, List.of(new Envelope(properties, body)));
  }

  /** Returns once a queue has confirmed them all. */
  void publish(String exchange, String routingKey, List<Envelope> messages)
      throws IOException, InterruptedException {
    broker.requireNoAlarm();
    use(
        open -> {
          returned = false;
          Confirms confirms = new Confirms(open.getNextPublishSeqNo());
          open.clearConfirmListeners();
          open.addConfirmListener(confirms);
          for (Envelope message : messages) {
            open.basicPublish(exchange, routingKey, true, message.properties(), message.body());
          }
          if (!awaitConfirms(open) || returned) {
            throw new NotTaken(
                "The broker did not take a message for "
                    + Text.quote(exchange.isEmpty() ? routingKey : exchange)
                    + (returned ? ": no queue is bound" : ": a queue is full or unavailable"),
                returned ? new BitSet() : confirms.taken());
          }
          return true;
        });
  }

  /**
   * The broker tells of an alarm only in answer to a publish, so this looks for one as it waits.
   */
  private boolean awaitConfirms(Channel open)
      throws IOException, TimeoutException, InterruptedException {
    Deadline deadline = Deadline.in(Duration.ofMillis(CONFIRM_MILLIS));
    while (true) {
      try {
        return open.waitForConfirms(250);
      } catch (TimeoutException e) {
        broker.requireNoAlarm();
        if (deadline.passed()) {
          throw e;
        }
      }
    }
  }

  /** What the broker said when it closed the channel, if that is what happened. */
  static Optional<AMQP.Channel.Close> reply(IOException error) {
    return Causes.find(error, ShutdownSignalException.class)
        .map(ShutdownSignalException::getReason)
        .filter(AMQP.Channel.Close.class::isInstance)
        .map(AMQP.Channel.Close.class::cast);
  }

  /** The text of that reply, which is empty if there was none. */
  static String replyText(IOException error) {
    return reply(error).map(AMQP.Channel.Close::getReplyText).orElse("");
  }

  static boolean replied(IOException error, int code) {
    return reply(error).filter(close -> close.getReplyCode() == code).isPresent();
  }
}
