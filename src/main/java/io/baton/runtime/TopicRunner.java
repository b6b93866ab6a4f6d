package io.baton.runtime;

import static java.util.Objects.requireNonNullElse;

import io.baton.config.Topic;
import io.baton.support.FatalErrors;
import io.baton.support.Loop;
import io.baton.support.Refusal;
import io.baton.support.Scheduler;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** One topic's life on this node: it starts in the background, runs, and stops. */
public final class TopicRunner {
  private final Topic topic;
  private final TopicAssembler assembler;
  private final ServerHealth servers;
  private final FatalErrors fatal;
  private final Loop starter;
  private final StopSequence stop = new StopSequence();
  private volatile @Nullable RunningTopic running;
  private volatile @Nullable String failure;

  TopicRunner(
      Topic topic,
      TopicAssembler assembler,
      ServerHealth servers,
      Scheduler scheduler,
      FatalErrors fatal) {
    this.servers = servers;
    this.topic = topic;
    this.assembler = assembler;
    this.fatal = fatal;
    starter = scheduler.loop(topic.id("start"), this::assemble);
  }

  public Topic topic() {
    return topic;
  }

  /** Empty until the topic has started. */
  public Optional<RunningTopic> running() {
    return Optional.ofNullable(running);
  }

  /** Why this node could not take the topic's work now, if that is so. */
  public Optional<String> whyNotReady() {
    RunningTopic now = running;
    if (failure != null) {
      return Optional.of("stopped until the application is restarted, since " + failure);
    }
    return now == null ? Optional.of("not started") : now.health().whyNotReady();
  }

  /** Why the topic's work is held up, in sentences. Empty for a topic that is idle or flowing. */
  public List<String> problems() {
    Set<String> all = new LinkedHashSet<>(servers.problems());
    running().ifPresent(now -> all.addAll(now.health().problems()));
    whyNotReady()
        .filter(reason -> !all.contains(reason))
        .ifPresent(reason -> all.add("This node is not ready: " + reason + "."));
    return List.copyOf(all);
  }

  /** Stops the topic for good, in a process that goes on. Returns once it has stopped. */
  public void fail(String reason) {
    failure = requireNonNullElse(failure, reason);
    stop();
  }

  void start() {
    starter.start();
  }

  private Duration assemble() {
    try {
      running = assembler.start(topic, stop);
    } catch (Refusal e) {
      fatal.refuse(e);
    } catch (InterruptedException e) {
      LoggerFactory.getLogger(TopicRunner.class).debug("Stopped while starting", e);
    }
    return Loop.END;
  }

  void stop() {
    starter.stop(Duration.ofSeconds(5));
    running = null;
    stop.run();
  }
}
