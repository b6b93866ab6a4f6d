package io.baton.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.amqp.core.Message;
import org.springframework.amqp.core.MessageBuilder;

/**
 * A bean with which a test sends messages to a {@link BatonListener}, with no broker and no ledger.
 * Set {@code baton.enabled=false} in that test, so that Baton connects to neither.
 *
 * <p>A message goes through the topic's hooks, split, keys and filter, and is converted as it would
 * be in production. The listener is called once, on the test's thread, and in a transaction if the
 * topic is transactional. Nothing is retried, held back or dropped as a duplicate.
 */
public interface BatonTester {
  /** What became of a message. */
  enum Outcome {
    /** The listener returned. */
    HANDLED,
    /** The topic's filter, or a hook, turned it down. */
    FILTERED,
    /** It would go to the dead queue on arrival, as for a missing id. */
    REFUSED,
    /** The listener failed, and it would be tried again. */
    FAILED,
    /** The listener asked for a wait. */
    RETRY_LATER,
    /** It would be exhausted at once, as for a body that cannot be converted. */
    HOPELESS
  }

  /**
   * What became of one message.
   *
   * @param outcome how it ended
   * @param msgID null if it was filtered or refused
   * @param batchNo null then too, or if it has none
   * @param reason what an operator would read, or null if it was handled
   * @param failure what the call failed with, if it did
   */
  record Result(
      Outcome outcome,
      @Nullable String msgID,
      @Nullable String batchNo,
      @Nullable String reason,
      @Nullable Throwable failure) {}

  /**
   * Sends a message as a producer would publish it.
   *
   * @param topic a topic that has a listener
   * @param message its {@code receivedRoutingKey}, if it has one, is the key that it is sent with
   * @return one result, or one for each element if the topic splits it
   */
  List<Result> send(String topic, Message message);

  /**
   * Sends a text in UTF-8.
   *
   * @param topic a topic that has a listener
   * @param body such as JSON
   * @param headers such as {@code msgID} and {@code batchNo}
   * @return one result, or one for each element if the topic splits it
   */
  default List<Result> send(String topic, String body, Map<String, ?> headers) {
    return send(
        topic,
        MessageBuilder.withBody(body.getBytes(UTF_8)).copyHeaders(new HashMap<>(headers)).build());
  }
}
