package io.baton.intake;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.baton.broker.DeliveryListener;
import io.baton.broker.Feed;
import io.baton.config.Topic;
import io.baton.ledger.Ledger;
import io.baton.ledger.SqlErrors;
import io.baton.message.Envelope;
import io.baton.message.Unreadable;
import io.baton.route.TopicRoutes;
import io.baton.support.Causes;
import io.baton.support.Problems;
import io.baton.support.RouteClient;
import io.baton.support.Scheduler;
import java.time.Duration;
import java.util.List;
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
  private final Screening screening;
  private final RouteClient ingress;
  private final boolean intakeIsEdited;
  private final boolean ingressIsEdited;
  private final Ledger ledger;
  private final Scheduler scheduler;

  public IntakeRoutes(TopicRoutes routes, Ledger ledger, Scheduler scheduler) {
    this.topic = routes.topic();
    this.screening = new Screening(routes);
    this.ingress = routes.client("ingress");
    this.intakeIsEdited = routes.hasUsersSteps("intake");
    this.ingressIsEdited = routes.hasUsersSteps("ingress");
    this.ledger = ledger;
    this.scheduler = scheduler;
  }

  Screening screening() {
    return screening;
  }

  /**
   * Runs the hooks and the intake route, which accept, drop or refuse each of a delivery's
   * messages.
   *
   * @throws CannotStore if a step failed for a reason that says nothing about the message
   */
  List<Candidate> identify(Envelope delivery, Feed feed, DeliveryListener.Steps steps)
      throws InterruptedException {
    return screening.screen(
        delivery,
        (candidate, usersCode, step) -> {
          if (candidate.isInPlay()) {
            run(feed, candidate, usersCode, step);
          }
        },
        intakeIsEdited,
        candidate ->
            steps.run(
                exchange -> {
                  RouteClient.attach(exchange, Candidate.class, candidate);
                  RouteClient.attach(exchange, Screening.class, screening);
                  candidate.headers.showOn(exchange);
                }));
  }

  /**
   * Runs the ingress route, which stages the accepted messages in the group. A candidate that it
   * refuses leaves nothing there, even if a step failed only after the staging.
   *
   * @throws CannotStore as {@link #identify} does
   */
  void stage(Feed feed, Candidate candidate, Group group) throws InterruptedException {
    if (candidate.accepted().isEmpty()) {
      return;
    }
    Group.Mark before = group.mark();
    run(feed, candidate, ingressIsEdited, one -> sendToIngress(one, group));
    if (candidate.reason != null) {
      group.rollBack(before);
    }
  }

  private void sendToIngress(Candidate candidate, Group group) throws Exception {
    for (Message message : candidate.accepted()) {
      Exchange exchange = ingress.newExchange();
      exchange.setIn(ingressIsEdited ? message.copy() : message); // The group may be routed again.
      RouteClient.attach(exchange, Candidate.class, candidate);
      RouteClient.attach(exchange, Group.class, group);
      candidate.headers.showProducersOn(exchange);
      ingress.send(exchange);
      if (exchange.getException() != null) {
        throw exchange.getException();
      }
    }
  }

  private void run(Feed feed, Candidate candidate, boolean usersCode, Screening.Step step)
      throws InterruptedException {
    try {
      if (usersCode) {
        runElsewhere(
            feed,
            () -> {
              step.on(candidate);
              return true;
            });
      } else {
        step.on(candidate);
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
      candidate.refuse(e);
    }
  }

  private void runElsewhere(Feed feed, Callable<Boolean> route)
      throws InterruptedException, ExecutionException {
    long limit = Math.max(topic.settings().timeout().toMillis(), LEAST_TIMEOUT.toMillis());
    FutureTask<Boolean> task = new FutureTask<>(route);
    scheduler.execute(topic.id("steps"), task::run);
    try {
      for (long waited = 0; waited < limit && feed.isOpen(); waited += WAIT_MILLIS) {
        try {
          task.get(WAIT_MILLIS, MILLISECONDS);
          return;
        } catch (TimeoutException e) {
          if (waited > Problems.STALL.toMillis()) {
            ledger
                .problems()
                .note(
                    Problems.Kind.INTAKE_STEP,
                    "A step in a hook, or in the intake or ingress route, is slow with one message, and the others wait. That message is dead after "
                        + topic.setting("timeout")
                        + ".");
          }
        }
      }
    } finally {
      task.cancel(true);
    }
    // The step may have been waiting for the database, which is no fault of the message.
    if (!feed.isOpen() || ledger.outage().cause().isPresent()) {
      throw new CannotStore();
    }
    throw new Unreadable(
        "A step in the route took longer than " + topic.setting("timeout") + ", " + limit + " ms");
  }
}
