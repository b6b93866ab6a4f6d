package io.baton.node;

import io.baton.support.Threads;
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
    for (TopicRunner runner : topics) {
      site.routes().requireHandler(runner.topic());
      site.checks().check(runner.topic());
    }
    topics.forEach(TopicRunner::start);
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
    return HIGHEST_PRECEDENCE;
  }
}
