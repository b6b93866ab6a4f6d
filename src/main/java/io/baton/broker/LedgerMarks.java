package io.baton.broker;

import com.rabbitmq.client.AMQP;
import io.baton.config.Topic;
import java.io.IOException;
import java.util.Map;

/**
 * What the broker remembers of a topic's ledger: which one it is, and whether it may hold
 * unfinished messages. Each fact is an exchange that nothing uses. Unlike a message, an exchange is
 * out of every policy's reach, and reading it changes nothing.
 */
public final class LedgerMarks {
  private final ReopeningChannel channel;
  private final String identity;
  private final String unfinished;

  public LedgerMarks(Broker broker, Topic topic) {
    channel = broker.declarations();
    identity = topic.id("ledger");
    unfinished = topic.id("ledger.unfinished");
  }

  /**
   * Remembers this ledger unless another is remembered, and returns whether it is the one. The id
   * is in the only argument of an exchange that the broker compares when it is declared again.
   */
  public boolean rememberIfFirst(String ledgerId) throws IOException, InterruptedException {
    Map<String, Object> arguments = Map.of("alternate-exchange", identity + "." + ledgerId);
    return succeeds(
        open -> open.exchangeDeclare(identity, "fanout", true, false, true, arguments),
        AMQP.PRECONDITION_FAILED);
  }

  public void forget() throws IOException, InterruptedException {
    markUnfinished(false);
    channel.use(open -> open.exchangeDelete(identity));
  }

  public boolean isMarkedUnfinished() throws IOException, InterruptedException {
    return succeeds(open -> open.exchangeDeclarePassive(unfinished), AMQP.NOT_FOUND);
  }

  public void markUnfinished(boolean on) throws IOException, InterruptedException {
    channel.use(
        open ->
            on
                ? open.exchangeDeclare(unfinished, "fanout", true, false, true, Map.of())
                : open.exchangeDelete(unfinished));
  }

  /** Whether the error says that this user has no rights on these exchanges. */
  public static boolean isForbidden(IOException error) {
    return ReopeningChannel.replied(error, AMQP.ACCESS_REFUSED);
  }

  private boolean succeeds(ReopeningChannel.Use<?> request, int refusal)
      throws IOException, InterruptedException {
    try {
      channel.use(request);
      return true;
    } catch (IOException e) {
      if (ReopeningChannel.replied(e, refusal)) {
        return false;
      }
      throw e;
    }
  }
}
