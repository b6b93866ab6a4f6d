package io.baton.intake;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.baton.broker.DeliveryListener;
import io.baton.config.Topic;
import io.baton.ledger.Ledger;
import io.baton.ledger.SqlErrors;
import io.baton.message.Unreadable;
import io.baton.route.TopicRoutes;
import io.baton.support.Causes;
import io.baton.support.Problems;
import io.baton.support.RouteClient;
import io.baton.support.Scheduler;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeoutException;
import org.apache.camel.Exchange;
import org.apache.camel.Message;

/**
 * Takes deliveries through the intake and ingress routes. A user's steps there may hang, throw an
 * Error or leave an interrupt behind, so a route that has any runs on another thread, and is held
 * to the topic's timeout. Whatever goes wrong in it then costs only the message in hand.
 */
public final class IntakeRoutes {
  /** A first message loads classes and opens connections, which a short timeout must not punish. */
  private static final Duration LEAST_TIMEOUT = Duration.ofSeconds(5);

  /** Time is counted in such waits, so that a frozen process does not find its step overdue. */
  private static final long WAIT_MILLIS = 100;

  private final Topic topic;
  private final RouteClient ingress;
  private final boolean intakeIsEdited;
  private final boolean ingressIsEdited;
  private final Ledger ledger;
  private final Scheduler scheduler;

  public IntakeRoutes(TopicRoutes routes, Ledger ledger, Scheduler scheduler) {
    this.topic = routes.topic();
    this.ingress = routes.client("ingress");
    this.intakeIsEdited = routes.hasUsersSteps("intake");
    this.ingressIsEdited = routes.hasUsersSteps("ingress");
    this.ledger = ledger;
    this.scheduler = scheduler;
  }

  /**
   * Runs the intake route, which accepts the delivery's messages or refuses it.
   *
   * @throws CannotStore if a step failed for a reason that says nothing about the message
   */
  void identify(Incoming incoming, DeliveryListener.Steps steps) throws InterruptedException {
    run(
        incoming,
        intakeIsEdited,
        () -> {
          steps.run(
              exchange -> {
                RouteClient.attach(exchange, Incoming.class, incoming);
                incoming.headers.showOn(exchange);
              });
          return true;
        });
  }

  /**
   * Runs the ingress route, which stages the accepted messages in the group. A delivery that it
   * refuses leaves nothing there, even if a step failed only after the staging.
   *
   * @throws CannotStore as {@link #identify} does
   */
  void stage(Incoming incoming, Group group) throws InterruptedException {
    Group.Mark before = group.mark();
    run(
        incoming,
        ingressIsEdited,
        () -> {
          for (Message message : incoming.accepted()) {
            Exchange exchange = ingress.newExchange();
            exchange.setIn(message);
            RouteClient.attach(exchange, Incoming.class, incoming);
            RouteClient.attach(exchange, Group.class, group);
            incoming.headers.showProducersOn(exchange);
            ingress.send(exchange);
            if (exchange.getException() != null) {
              throw exchange.getException();
            }
          }
          return true;
        });
    if (incoming.reason != null) {
      group.rollBack(before);
    }
  }

  private void run(Incoming incoming, boolean edited, Callable<Boolean> route)
      throws InterruptedException {
    if (incoming.reason != null) {
      return;
    }
    try {
      if (edited) {
        runElsewhere(incoming, route);
      } else {
        route.call();
      }
    } catch (InterruptedException e) {
      throw e;
    } catch (Exception e) {
      if (Causes.find(e, CannotStore.class).isPresent()) {
        throw new CannotStore();
      }
      if (RouteClient.isStoppedRoute(e) || SqlErrors.isAway(e)) {
        String cause = RouteClient.isStoppedRoute(e) ? "A route is stopped." : SqlErrors.words(e);
        ledger
            .problems()
            .note(
                Problems.Kind.INTAKE_STEP,
                "A step in the intake waits, and the messages with it: " + cause);
        throw new CannotStore();
      }
      incoming.refuse(e);
    }
  }

  private void runElsewhere(Incoming incoming, Callable<Boolean> route)
      throws InterruptedException, ExecutionException {
    long limit = Math.max(topic.settings().timeout().toMillis(), LEAST_TIMEOUT.toMillis());
    FutureTask<Boolean> task = new FutureTask<>(route);
    scheduler.execute(topic.id("steps"), task::run);
    try {
      for (long waited = 0;
          waited < limit && incoming.delivery.feed().isOpen();
          waited += WAIT_MILLIS) {
        try {
          task.get(WAIT_MILLIS, MILLISECONDS);
          return;
        } catch (TimeoutException e) {
          if (waited > Problems.STALL.toMillis()) {
            ledger
                .problems()
                .note(
                    Problems.Kind.INTAKE_STEP,
                    "A step in the intake or ingress route is slow with one message, and the others wait. That message is dead after "
                        + topic.setting("timeout")
                        + ".");
          }
        }
      }
    } finally {
      task.cancel(true);
    }
    // The step may have been waiting for the database, which is no fault of the message.
    if (!incoming.delivery.feed().isOpen() || ledger.outage().cause().isPresent()) {
      throw new CannotStore();
    }
    throw new Unreadable(
        "A step in the route took longer than " + topic.setting("timeout") + ", " + limit + " ms");
  }
}
