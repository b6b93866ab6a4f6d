package io.baton.runtime;

import io.baton.support.Contexts;
import io.baton.support.Loop;
import io.baton.support.Scheduler;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.slf4j.LoggerFactory;
import org.springframework.boot.ApplicationArguments;
import org.springframework.boot.ApplicationRunner;
import org.springframework.context.ApplicationListener;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.core.Ordered;

/** Runs every topic, from after Camel has started until before it stops. */
public final class Node
    implements ApplicationRunner, ApplicationListener<ContextClosedEvent>, Ordered {
  private final List<TopicRunner> topics;
  private final List<Loop> chores;
  private final RouteChecks checks;
  private final Scheduler scheduler;

  Node(List<TopicRunner> topics, List<Loop> chores, RouteChecks checks, Scheduler scheduler) {
    this.chores = chores;
    this.topics = topics;
    this.checks = checks;
    this.scheduler = scheduler;
  }

  public List<TopicRunner> topics() {
    return topics;
  }

  @Override
  public void run(ApplicationArguments arguments) {
    if (topics.isEmpty()) {
      LoggerFactory.getLogger(Node.class)
          .warn(
              "No topic is configured. Add one, such as --baton.topics.orders.handler=log:orders");
    }
    checks.requireHandlers();
    checks.routes().warnOfDeadEnds();
    topics.forEach(TopicRunner::start);
    chores.forEach(Loop::start);
  }

  /** Stops the topics side by side. The closing of a child context is not this node's end. */
  @Override
  public void onApplicationEvent(ContextClosedEvent event) {
    if (Contexts.owns(event.getApplicationContext(), this)) {
      CompletableFuture.allOf(topics.stream().map(this::stop).toArray(CompletableFuture<?>[]::new))
          .join();
      chores.forEach(chore -> chore.stopAfterRun(Duration.ofSeconds(1)));
    }
  }

  /** An application's multicaster may have threads, and would close the beans meanwhile. */
  @Override
  public boolean supportsAsyncExecution() {
    return false;
  }

  private CompletableFuture<Void> stop(TopicRunner runner) {
    return CompletableFuture.runAsync(
        runner::stop, task -> scheduler.execute(runner.topic().id("stop"), task::run));
  }

  @Override
  public int getOrder() {
    return HIGHEST_PRECEDENCE + 1; // Only the reloader stops earlier.
  }
}
