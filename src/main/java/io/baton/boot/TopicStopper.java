package io.baton.boot;

import io.baton.runtime.Node;
import io.baton.runtime.TopicRunner;
import io.baton.support.FatalErrors;
import io.baton.support.Refusal;
import io.baton.support.Text;
import io.baton.support.Threads;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.ObjectProvider;

/**
 * Answers a fatal error in an application by stopping the topic, so that other nodes take its
 * batches over. The process goes on, with its health down.
 */
final class TopicStopper implements FatalErrors {
  private static final Logger LOG = LoggerFactory.getLogger(TopicStopper.class);

  private final ObjectProvider<Node> node;

  TopicStopper(ObjectProvider<Node> node) {
    this.node = node;
  }

  @Override
  public void refuse(Refusal refusal) {
    for (TopicRunner runner : topicsOf(Thread.currentThread())) {
      LOG.error("Stopping the topic {}. {}", runner.topic().name(), refusal.getMessage());
      stop(
          runner,
          "it was refused: " + refusal.problem() + " " + refusal.cure().replaceFirst("\\.$", ""));
    }
  }

  @Override
  public void threadDied(Thread thread, Throwable error) {
    List<TopicRunner> topics = topicsOf(thread);
    topics.forEach(runner -> stop(runner, thread.getName() + " died of " + Text.cause(error)));
    LOG.error(
        "{} died. Stopping {}, so that other nodes take over.",
        thread.getName(),
        topics.stream().map(runner -> runner.topic().name()).toList(),
        error);
  }

  /** A thread is named after the topic that it works for. Any other works for all of them. */
  private List<TopicRunner> topicsOf(Thread thread) {
    List<TopicRunner> all = node.getObject().topics();
    List<TopicRunner> own =
        all.stream().filter(runner -> thread.getName().startsWith(runner.topic().id(""))).toList();
    return own.isEmpty() ? all : own;
  }

  /** A stop waits for the caller's thread, so it needs one of its own. */
  private static void stop(TopicRunner runner, String reason) {
    Threads.named(runner.topic().id("stop"), 0).newThread(() -> runner.fail(reason)).start();
  }
}
