package io.baton.call;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.baton.api.BatonMessage;
import io.baton.config.Topic;
import io.baton.lane.Tenure;
import io.baton.lane.Turn;
import io.baton.ledger.model.StoredMessage;
import io.baton.message.CallHeaders;
import io.baton.route.CallScope;
import io.baton.route.TopicRoutes;
import io.baton.support.Deadline;
import io.baton.support.RouteClient;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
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
  private final RoundSize roundSize;
  private final Duration roundTime;
  private final @Nullable HandlerTransaction transaction;
  private final @Nullable ExhaustedHook afterExhausted;
  private final Supplier<RoundTrace> traces;

  Handler(
      TopicRoutes routes,
      HandlerPool pool,
      CallTimes times,
      @Nullable HandlerTransaction transaction,
      @Nullable ExhaustedHook afterExhausted,
      Supplier<RoundTrace> traces,
      Duration roundTime) {
    this.roundTime = roundTime;
    this.traces = traces;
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
    roundSize = new RoundSize(topic.perRound());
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

  RoundSize roundSize() {
    return roundSize;
  }

  Duration roundTime() {
    return roundTime;
  }

  RouteClient target() {
    return target;
  }

  FailureJudge judge() {
    return judge;
  }

  /** Stands for an attempt at the turn's first message that fails without reaching the handler. */
  Call newCall(Turn turn, Tenure tenure) {
    Deadline deadline = Deadline.in(topic.settings().timeout());
    return new Call(List.of(turn.part(0, 1)), true, tenure, deadline, this);
  }

  /** Makes the round's calls on this thread. */
  Outcome call(Round round, Payloads payloads) {
    RoundTrace trace = traces.get();
    Function<Call, Outcome> each = call -> route(call, exchange(call, payloads), trace);
    Outcome outcome = null;
    try {
      outcome = transaction == null ? each.apply(round.last()) : transaction.run(round, each);
      return outcome;
    } finally {
      trace.report(outcome);
    }
  }

  private Exchange exchange(Call call, Payloads payloads) {
    Exchange exchange = delivery.newExchange();
    if (topic.takesLists()) {
      List<BatonMessage> items = new ArrayList<>();
      for (Turn turn : call.turns) {
        for (StoredMessage message : turn.messages()) {
          items.add(
              headers(call, turn, message).item(requireNonNull(payloads.of(message)).envelope()));
        }
      }
      CallHeaders.show(items, exchange);
    } else {
      StoredMessage message = call.turn.message();
      headers(call, call.turn, message)
          .show(requireNonNull(payloads.of(message)).envelope(), exchange);
    }
    // This keeps every step on the transaction's thread.
    exchange.getExchangeExtension().setTransacted(transaction != null);
    exchange.setProperty(Deadline.PROPERTY, call.deadline.nanoTime());
    RouteClient.attach(exchange, Call.class, call);
    return exchange;
  }

  private static CallHeaders headers(Call call, Turn turn, StoredMessage message) {
    String node = call.tenure.member().nodeId();
    return new CallHeaders(message.ids(), message.position(), turn.epoch(), node, call.attempt());
  }

  private Outcome route(Call call, Exchange exchange, RoundTrace trace) {
    trace.begin(call, exchange);
    Throwable error;
    long start = System.nanoTime();
    int count = Turn.count(call.turns);
    Object subject = count == 1 ? call.turn.message().ids() : "messages=" + count;
    MDC.put(LOG_KEY, "topic=" + topic.name() + " " + subject + " ");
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
    trace.end(inTime ? error : call.timeout());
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
