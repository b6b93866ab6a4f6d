package io.baton.node;

import io.baton.handler.HandlerChecks;
import io.baton.support.Threads;
import io.baton.topic.Routes;
import io.baton.topic.Settings;
import io.baton.topic.Topic;
import java.time.Duration;
import java.util.List;
import org.slf4j.LoggerFactory;
import org.springframework.boot.ApplicationArguments;
import org.springframework.boot.ApplicationRunner;
import org.springframework.context.ApplicationListener;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.core.Ordered;

/** Runs every topic, from after Camel has started until before it stops. */
public final class Node
    implements ApplicationRunner, ApplicationListener<ContextClosedEvent>, Ordered {
  private final Site site;
  private final List<TopicRunner> topics;

  Node(Site site) {
    this.site = site;
    topics =
        site.settings().allTopics().stream().map(topic -> new TopicRunner(site, topic)).toList();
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
    checkHandlers(site.settings(), site.routes(), site.checks());
    site.routes().warnOfDeadEnds();
    topics.forEach(TopicRunner::start);
  }

  /** What a start, a check and a reload all ask of the handlers. */
  static void checkHandlers(Settings settings, Routes routes, HandlerChecks checks) {
    for (Topic topic : settings.allTopics()) {
      routes.requireHandler(topic);
      checks.check(topic);
    }
  }

  @Override
  public void onApplicationEvent(ContextClosedEvent event) {
    List<Thread> stopping =
        topics.stream()
            .map(runner -> Threads.start(runner.topic().id("stop"), runner::stop))
            .toList();
    stopping.forEach(thread -> Threads.join(thread, Duration.ofDays(1)));
  }

  @Override
  public int getOrder() {
    return HIGHEST_PRECEDENCE + 1; // Only the reloader stops earlier.
  }
}
