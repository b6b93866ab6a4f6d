package io.baton.message;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The headers in which Baton notes what it knows of a message. As headers they go wherever the
 * message goes: into the ledger, to the dead queue, and back.
 */
public final class Marks {
  public static final String ROUTING_KEY = "batonRoutingKey";
  public static final String EXCHANGE = "batonExchange";

  /** With generated ids: the broker had delivered it before, so it may be stored already. */
  public static final String REDELIVERED = "batonRedelivered";

  /** On a message that an operator has replayed from the archive. */
  private static final String REPLAY = "batonReplay";

  /** On a message that died in the handler: the ids that it had there. */
  private static final String STORED_MSG_ID = "batonStoredMsgID";

  private static final String STORED_BATCH_NO = "batonStoredBatchNo";

  /** On a dead message: the intake whose marks it has. */
  private static final String DIED_IN = "batonDiedIn";

  /** On an element of a split until it is stored: its index, and what the JSON around it said. */
  static final String ELEMENT = "batonElement";

  static final String ELEMENT_OF = "batonElementOf";
  static final String ELEMENT_BATCH_NO = "batonElementBatchNo";
  static final String ELEMENT_TIME = "batonElementTime";

  private static final List<String> FOR_REDRIVE =
      List.of(
          STORED_MSG_ID,
          STORED_BATCH_NO,
          DIED_IN,
          ELEMENT,
          ELEMENT_OF,
          ELEMENT_BATCH_NO,
          ELEMENT_TIME);

  private Marks() {}

  public static boolean isMark(String header) {
    return FOR_REDRIVE.contains(header)
        || List.of(ROUTING_KEY, EXCHANGE, REDELIVERED, NotBefore.HEADER).contains(header);
  }

  /**
   * Notes where a producer has published the message. Marks that it brings along are from an
   * earlier topic or made up, and are removed.
   */
  public static Envelope published(Envelope message, String exchange, String routingKey) {
    return message.withHeaders(
        headers -> {
          FOR_REDRIVE.forEach(headers::remove);
          headers.remove(REDELIVERED);
          headers.remove(REPLAY);
          headers.compute(EXCHANGE, (name, old) -> exchange.isEmpty() ? null : exchange);
          headers.compute(ROUTING_KEY, (name, old) -> routingKey.isEmpty() ? null : routingKey);
        });
  }

  /** The same for a message that the broker has moved from the intake to the dead queue itself. */
  public static Envelope deadLettered(Envelope message, String intake) {
    if (!message.headers().containsKey(Envelope.REASON)
        && message.headers().get("x-death") instanceof List<?> deaths) {
      for (Object entry : deaths) {
        if (entry instanceof Map<?, ?> death
            && intake.equals(String.valueOf(death.get("queue")))
            && death.get("routing-keys") instanceof List<?> keys
            && !keys.isEmpty()) {
          String exchange = Objects.toString(death.get("exchange"), "");
          String key = String.valueOf(keys.get(0));
          return isRedrive(exchange, key, intake) ? message : published(message, exchange, key);
        }
      }
    }
    return message;
  }

  /** Marks a delivery. A redriven one keeps the marks that it has, whichever way it comes back. */
  public static Envelope delivered(
      Envelope message, String exchange, String routingKey, String intake) {
    boolean diedHere =
        message.headers().containsKey(Envelope.REASON)
            && intake.equals(String.valueOf(message.headers().get(DIED_IN)));
    return diedHere || isRedrive(exchange, routingKey, intake)
        ? deadLettered(message, intake)
        : published(message, exchange, routingKey);
  }

  public static Envelope dead(Envelope message, String reason, String intake) {
    return message.withHeaders(
        headers -> headers.putAll(Map.of(Envelope.REASON, reason, DIED_IN, intake)));
  }

  public static Envelope replayed(Envelope message) {
    return message.withHeaders(headers -> headers.put(REPLAY, true));
  }

  private static boolean isRedrive(String exchange, String routingKey, String intake) {
    return exchange.isEmpty() && routingKey.equals(intake);
  }

  /** Empty if the message has none. */
  public static String routingKey(Envelope message) {
    return Objects.toString(message.headers().get(ROUTING_KEY), "");
  }

  public static Envelope withStoredIds(Envelope message, Ids ids) {
    return message.withHeaders(
        headers -> {
          headers.put(STORED_MSG_ID, ids.msgId());
          headers.compute(STORED_BATCH_NO, (name, old) -> ids.batchNo());
        });
  }

  /** Null unless the message has died in the handler. */
  public static @Nullable Ids storedIds(Envelope message) {
    String msgId = IdText.of(Ids.MSG_ID, message.headers().get(STORED_MSG_ID));
    return msgId == null
        ? null
        : new Ids(msgId, IdText.of(Ids.BATCH_NO, message.headers().get(STORED_BATCH_NO)));
  }

  /** Whether it is one message for certain, and must not be split or prepared again. */
  public static boolean isSingle(Envelope message) {
    return message.headers().containsKey(STORED_MSG_ID) || message.headers().containsKey(ELEMENT);
  }

  /** Removes what only the way through the intake and the dead queue needs. */
  public static Envelope forLedger(Envelope message) {
    return !isSingle(message) && !message.headers().containsKey(Envelope.REASON)
        ? message
        : message.withHeaders(
            headers -> {
              FOR_REDRIVE.forEach(headers::remove);
              headers.remove(Envelope.REASON);
              headers.remove(Envelope.DEAD_ID);
            });
  }
}
