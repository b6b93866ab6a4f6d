package io.baton.call;

import static java.util.Objects.requireNonNullElseGet;

import io.baton.call.Call.Verdict;
import io.baton.config.TopicSettings;
import io.baton.support.RouteClient;
import org.apache.camel.AsyncCallback;
import org.apache.camel.Exchange;
import org.apache.camel.ExchangeExtension;
import org.apache.camel.Predicate;
import org.apache.camel.Processor;
import org.apache.camel.RollbackExchangeException;
import org.apache.camel.support.AsyncProcessorSupport;
import org.jspecify.annotations.Nullable;
import org.springframework.context.annotation.Bean;

/** The beans that the delivery and retry templates name. */
public class DeliverySteps {
  /**
   * Sends to the topic's handler. With a plain "to", a failure in a user's route would count as
   * dealt with by that route's error handler, and pass the dead-letter channel by.
   */
  @Bean
  Processor batonHandler() {
    return new AsyncProcessorSupport() {
      @Override
      public boolean process(Exchange exchange, AsyncCallback callback) {
        Call call = call(exchange);
        // Invariant 5 is checked again, since the user's earlier steps may have taken long.
        if (!call.tenure.isFresh() || call.wasInterrupted()) {
          exchange.setException(new Stale());
          callback.done(true);
          return true;
        }
        return call.target
            .producer()
            .process(
                exchange,
                sync -> {
                  surfaceFailure(call, exchange);
                  callback.done(sync);
                });
      }
    };
  }

  private static void surfaceFailure(Call call, Exchange exchange) {
    if (call.wasInterrupted()) {
      exchange.setException(call.timeout());
    } else if (exchange.getException() == null
        && (exchange.isRollbackOnly() || exchange.isRollbackOnlyLast())) {
      exchange.setException(new RollbackExchangeException(exchange));
    }
    ExchangeExtension state = exchange.getExchangeExtension();
    state.setRedeliveryExhausted(false);
    state.setErrorHandlerHandled(null);
    state.setFailureHandled(false);
    state.setInterrupted(false);
    if (exchange.getException() != null) {
      exchange.setRouteStop(false);
      if (call.alone && call.topic.takesLists()) { // For the steps of the retry route.
        call.turn.message().ids().setOn(exchange.getMessage());
      }
    }
  }

  /** What the delivery route failed with, whether or not its dead-letter channel caught it. */
  static @Nullable Throwable failure(Exchange exchange) {
    if (exchange.getException() != null) {
      return exchange.getException();
    }
    ExchangeExtension state = exchange.getExchangeExtension();
    if (state.isErrorHandlerHandledSet() || call(exchange).verdict != null) {
      return caughtOrUnknown(exchange);
    }
    return exchange.isRollbackOnly() ? new RollbackExchangeException(exchange) : null;
  }

  /** Whether the handler was not reached, for a reason that is not the message's. */
  static boolean isNoFailure(Throwable error) {
    return error instanceof Stale || RouteClient.isStoppedRoute(error);
  }

  @Bean
  Predicate batonAttemptsLeft() {
    return exchange ->
        judge(exchange).excuses()
            || (mayRecover(exchange) && call(exchange).attempt() < attempts(exchange));
  }

  @Bean
  Predicate batonOtherNodeUntried() {
    return exchange ->
        mayRecover(exchange)
            && call(exchange).attempt() == attempts(exchange)
            && call(exchange).tenure.hasPeer();
  }

  @Bean
  Predicate batonParksWhenExhausted() {
    return exchange ->
        call(exchange).topic.settings().onExhausted() == TopicSettings.OnExhausted.PARK;
  }

  @Bean
  Processor batonRetryLater() {
    return decide(Verdict.RETRY);
  }

  @Bean
  Processor batonTryOtherNode() {
    return decide(Verdict.MOVE);
  }

  @Bean
  Processor batonPark() {
    return decide(Verdict.PARK);
  }

  @Bean
  Processor batonDeadLetter() {
    return decide(Verdict.DEAD_LETTER);
  }

  /** Camel would count a failure that its dead-letter channel has seen as a completed exchange. */
  @Bean
  Processor batonFail() {
    return exchange -> exchange.setException(caught(exchange));
  }

  private static Processor decide(Verdict verdict) {
    return exchange -> call(exchange).verdict = verdict;
  }

  private static boolean mayRecover(Exchange exchange) {
    return judge(exchange).kind() != Judgement.Kind.HOPELESS
        && !call(exchange).turn.history().parked();
  }

  private static Judgement judge(Exchange exchange) {
    return call(exchange).judge(caughtOrUnknown(exchange));
  }

  private static Throwable caughtOrUnknown(Exchange exchange) {
    return requireNonNullElseGet(
        caught(exchange), () -> new IllegalStateException("The delivery route failed"));
  }

  private static int attempts(Exchange exchange) {
    return call(exchange).topic.settings().retry().attempts();
  }

  private static @Nullable Throwable caught(Exchange exchange) {
    return exchange.getProperty(Exchange.EXCEPTION_CAUGHT, Throwable.class);
  }

  private static Call call(Exchange exchange) {
    return RouteClient.attached(exchange, Call.class);
  }

  private static final class Stale extends RuntimeException {
    Stale() {
      super("The lease is not fresh", null, false, false);
    }
  }
}
