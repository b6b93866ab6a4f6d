package io.baton.stall;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.demo.Sent;
import io.baton.demo.Verdict;
import io.baton.promise.TestTopic;
import io.baton.rig.Node;
import io.baton.rig.Rig;
import java.time.Duration;
import java.util.List;
import org.awaitility.core.ConditionFactory;

/** Waits that end early enough for a stall to be a cheap failure. */
public final class Waits {
  private Waits() {}

  /** Waits for at most 45 seconds. */
  public static ConditionFactory soon(String what) {
    return Rig.await(what)
        .atMost(Duration.ofSeconds(45))
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(250))
        .dontCatchUncaughtExceptions();
  }

  /** The same wait, which also fails as soon as the node has ended. */
  public static ConditionFactory soon(Node node, String what) {
    return soon(what)
        .failFast("Node " + node.id() + " ended before " + what, () -> !node.process().isAlive());
  }

  /** Repeats an assertion for this long, and fails the first time that it does. */
  public static void holds(String what, Duration time, Runnable assertion) {
    long start = System.nanoTime();
    soon(what)
        .atMost(time.plusSeconds(45))
        .until(
            () -> {
              assertion.run();
              return System.nanoTime() - start > time.toNanos();
            });
  }

  /**
   * Waits until the handler has had all that the topic's producer published, and judges the run.
   */
  public static Verdict awaitHandled(Node node, TestTopic topic) {
    return awaitHandled(node, topic, topic.producer().confirmed());
  }

  /** The same for these messages alone. The handler must have had no others. */
  public static Verdict awaitHandled(Node node, TestTopic topic, List<Sent> expected) {
    soon(node, "every message was handled")
        .untilAsserted(
            () ->
                assertThat(Verdict.of(expected, topic.recorder().handled()).lost().size())
                    .as("messages not handled, of %d", expected.size())
                    .isZero());
    return Verdict.of(expected, topic.recorder().handled());
  }
}
