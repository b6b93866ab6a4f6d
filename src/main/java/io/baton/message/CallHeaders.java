package io.baton.message;

import org.apache.camel.Exchange;
import org.apache.camel.Message;

/** What Baton tells a handler of a message, beside what its producer has sent. */
public record CallHeaders(Ids ids, long position, long epoch, String node, int attempt) {
  public static final String POSITION = "batonPosition";
  public static final String EPOCH = "batonEpoch";
  public static final String NODE = "batonNode";
  public static final String ATTEMPT = "batonAttempt";

  /** Puts the message and these headers on the exchange. */
  public void show(Envelope envelope, Exchange exchange) {
    new Headers(envelope).showOn(exchange);
    Message message = exchange.getMessage();
    ids.setOn(message);
    message.setHeader(POSITION, position);
    message.setHeader(EPOCH, epoch);
    message.setHeader(NODE, node);
    message.setHeader(ATTEMPT, attempt);
  }
}
