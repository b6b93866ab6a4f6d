package io.baton.call;

import static java.util.Objects.requireNonNullElse;

import io.baton.config.Topic;
import io.baton.lane.Tenure;
import io.baton.lane.Turn;
import io.baton.ledger.model.StoredMessage;
import io.baton.message.CallHeaders;
import io.baton.message.Envelope;
import io.baton.route.CallScope;
import io.baton.route.TopicRoutes;
import io.baton.support.Deadline;
import io.baton.support.RouteClient;
import org.apache.camel.Exchange;
import org.jspecify.annotations.Nullable;
import org.slf4j.MDC;

/** A topic's handler, as it is reached through the delivery and retry routes. */
public final class Handler {
  /** The key in the logging context under which a call's topic and ids stand. */
  public static final String LOG_KEY = "baton";

  private final Topic topic;
  private final RouteClient delivery;
  private final RouteClient retry;
  private final RouteClient target;
  private final HandlerPool pool;
  private final CallTimes times;
  private final HandlerHealth health;
  private final FailureJudge judge;
  private final @Nullable HandlerTransaction transaction;
  private final @Nullable ExhaustedHook afterExhausted;

  Handler(
      TopicRoutes routes,
      HandlerPool pool,
      CallTimes times,
      @Nullable HandlerTransaction transaction,
      @Nullable ExhaustedHook afterExhausted) {
    this.afterExhausted = afterExhausted;
    this.topic = routes.topic();
    this.delivery = routes.client("delivery");
    this.retry = routes.client("retry");
    this.target = routes.handler();
    this.pool = pool;
    this.times = times;
    this.transaction = transaction;
    health = new HandlerHealth(topic, System::nanoTime);
    judge = new FailureJudge(topic, health);
  }

  public Topic topic() {
    return topic;
  }

  public HandlerPool pool() {
    return pool;
  }

  public HandlerHealth health() {
    return health;
  }

  @Nullable ExhaustedHook afterExhausted() {
    return afterExhausted;
  }

  /** Makes a call whose timeout runs from now. */
  Call newCall(Turn turn, Tenure tenure) {
    return new Call(turn, tenure, topic, target, judge);
  }

  /** Makes the call on this thread. */
  Outcome call(Call call, Envelope envelope) {
    Exchange exchange = exchange(call, envelope);
    if (transaction == null) {
      return route(call, exchange);
    }
    exchange.getExchangeExtension().setTransacted(true); // Keeps every step on this thread.
    return transaction.run(call, () -> route(call, exchange));
  }

  private Exchange exchange(Call call, Envelope envelope) {
    Exchange exchange = delivery.newExchange();
    StoredMessage message = call.turn.message();
    new CallHeaders(
            message.ids(),
            message.position(),
            call.turn.epoch(),
            call.tenure.member().nodeId(),
            call.attempt())
        .show(envelope, exchange);
    exchange.setProperty(Deadline.PROPERTY, call.deadline.nanoTime());
    RouteClient.attach(exchange, Call.class, call);
    return exchange;
  }

  private Outcome route(Call call, Exchange exchange) {
    Throwable error;
    long start = System.nanoTime();
    MDC.put(LOG_KEY, "topic=" + topic.name() + " " + call.turn.message().ids() + " ");
    CallScope scope = CallScope.open(exchange, topic);
    pool.begin(call);
    try {
      delivery.send(exchange);
      error = DeliverySteps.failure(exchange);
    } catch (Error e) {
      error = e;
    }
    MDC.remove(LOG_KEY);
    boolean inTime = pool.end(call);
    scope.end(inTime && !call.wasInterrupted());
    error = call.wasInterrupted() ? call.timeout() : error;
    times.record(start, error);
    if (!inTime) {
      return Outcome.of(Outcome.Kind.ABANDONED);
    }
    if (error != null) {
      return Outcome.failed(error);
    }
    health.succeeded(start);
    return Outcome.of(Outcome.Kind.HANDLED);
  }

  /**
   * What the retry route makes of a failed call. A call that hung, or never began, has not been
   * through that route yet, and is sent there now.
   */
  Call.Verdict verdict(Call call, Throwable error) {
    if (call.verdict == null) {
      Exchange exchange = retry.newExchange();
      call.turn.message().ids().setOn(exchange.getMessage());
      exchange.setProperty(Exchange.EXCEPTION_CAUGHT, error);
      RouteClient.attach(exchange, Call.class, call);
      retry.send(exchange);
    }
    return requireNonNullElse(call.verdict, Call.Verdict.RETRY);
  }
}
