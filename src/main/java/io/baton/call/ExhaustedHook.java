package io.baton.call;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.baton.config.Topic;
import io.baton.lane.Turn;
import io.baton.message.Envelope;
import io.baton.message.Headers;
import io.baton.route.Hook;
import io.baton.route.endpoint.Failures;
import io.baton.support.Deadline;
import io.baton.support.Scheduler;
import io.baton.support.Text;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeoutException;
import org.apache.camel.Exchange;
import org.slf4j.LoggerFactory;

/**
 * Tells the topic's hook after-exhausted of a message. Nothing that the hook does changes its fate.
 */
record ExhaustedHook(Topic topic, Hook hook, Scheduler scheduler) {
  private static final String OUTCOME = "batonOutcome";

  /** Waits for the hook, at most for the topic's timeout. */
  void tell(Turn turn, Envelope message, boolean dead, Throwable error)
      throws InterruptedException {
    Exchange exchange = hook.newExchange();
    new Headers(message).showOn(exchange);
    turn.message().ids().setOn(exchange.getMessage());
    exchange.getMessage().setHeader(OUTCOME, dead ? "dead" : "parked");
    exchange.setProperty(Exchange.EXCEPTION_CAUGHT, error);
    Deadline deadline = Deadline.in(topic.settings().timeout());
    exchange.setProperty(Deadline.PROPERTY, deadline.nanoTime());
    FutureTask<Boolean> task = new FutureTask<>(() -> hook.run(exchange));
    scheduler.execute(topic.id("hook"), task::run);
    try {
      task.get(deadline.nanosLeft(), NANOSECONDS);
    } catch (ExecutionException | TimeoutException e) {
      LoggerFactory.getLogger(ExhaustedHook.class)
          .warn(
              "{} has failed, and is not run again. {} error={}",
              topic.setting("hooks.after-exhausted"),
              turn.message().ids(),
              Text.quote(Failures.describe(e)));
    } finally {
      task.cancel(true);
    }
  }
}
