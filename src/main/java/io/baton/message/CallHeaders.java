package io.baton.message;

import io.baton.api.BatonMessage;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.camel.Exchange;
import org.apache.camel.Message;
import org.apache.camel.util.CaseInsensitiveMap;
import org.jspecify.annotations.Nullable;

/** What Baton tells a handler of a message, beside what its producer has sent. */
public record CallHeaders(Ids ids, long position, long epoch, String node, int attempt) {
  public static final String POSITION = "batonPosition";
  public static final String EPOCH = "batonEpoch";
  public static final String NODE = "batonNode";
  public static final String ATTEMPT = "batonAttempt";

  /** Puts the message and these headers on the exchange. */
  public void show(Envelope envelope, Exchange exchange) {
    new Headers(envelope).showOn(exchange);
    putIn(exchange.getMessage().getHeaders());
  }

  /** The same as an item of a list. */
  public BatonMessage item(Envelope envelope) {
    Map<String, Object> headers = new CaseInsensitiveMap();
    new Headers(envelope).showIn(headers);
    putIn(headers);
    return new BatonMessage(
        ids.msgId(),
        ids.batchNo(),
        position,
        epoch,
        attempt,
        Collections.unmodifiableMap(headers),
        envelope.body());
  }

  private void putIn(Map<String, Object> headers) {
    ids.putIn(headers);
    headers.put(POSITION, position);
    headers.put(EPOCH, epoch);
    headers.put(NODE, node);
    headers.put(ATTEMPT, attempt);
  }

  /** Makes the items the body, with the two headers that all of them have in common. */
  public static void show(List<BatonMessage> items, Exchange exchange) {
    Message message = exchange.getMessage();
    message.setBody(items);
    message.setHeader(NODE, items.get(0).headers().get(NODE));
    message.setHeader(ATTEMPT, items.get(0).attempt());
  }

  /** The items that a body is, also if a route has left out some of them, or all. */
  @SuppressWarnings("unchecked") // Every element has been checked.
  public static Optional<List<BatonMessage>> itemsOf(@Nullable Object body) {
    return body instanceof List<?> list && list.stream().allMatch(BatonMessage.class::isInstance)
        ? Optional.of((List<BatonMessage>) list)
        : Optional.empty();
  }
}
