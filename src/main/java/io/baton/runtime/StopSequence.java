package io.baton.runtime;

import io.baton.support.Loop;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import org.slf4j.LoggerFactory;

/** What a topic has started, to be stopped in the opposite order. */
final class StopSequence {
  private final Deque<AutoCloseable> steps = new ArrayDeque<>();

  synchronized void add(AutoCloseable step) {
    steps.push(step);
  }

  /** Starts the loop, and stops it in its turn. */
  void start(Loop loop, Duration patience) {
    add(() -> loop.stopAfterRun(patience));
    loop.start();
  }

  synchronized void run() {
    while (!steps.isEmpty()) {
      try {
        steps.pop().close();
      } catch (Exception e) {
        LoggerFactory.getLogger(StopSequence.class)
            .debug("A part of a topic did not stop cleanly", e);
      }
    }
  }
}
