package io.baton.route;

import io.baton.config.Topic;
import io.baton.support.Deadline;
import io.baton.support.RouteClient;
import org.apache.camel.Exchange;
import org.jspecify.annotations.Nullable;

/**
 * The call that an exchange comes from. The copies that {@code wireTap}, {@code seda:} and the like
 * make share it, and may outlive the call.
 */
public final class CallScope {
  private final Topic topic;
  private volatile boolean endedInTime;

  private CallScope(Topic topic) {
    this.topic = topic;
  }

  public static CallScope open(Exchange exchange, Topic topic) {
    CallScope scope = new CallScope(topic);
    RouteClient.attach(exchange, CallScope.class, scope);
    return scope;
  }

  public static @Nullable CallScope of(Exchange exchange) {
    return exchange.getProperty(CallScope.class.getName(), CallScope.class);
  }

  public Topic topic() {
    return topic;
  }

  /** A call that was cut short keeps its deadline, or its work could overtake the next attempt. */
  public void end(boolean inTime) {
    endedInTime = inTime;
  }

  /** The deadline for work that begins now: the call's, or a new one once it has ended in time. */
  public Deadline deadline(Deadline ofCall) {
    return endedInTime ? Deadline.in(topic.settings().timeout()) : ofCall;
  }
}
