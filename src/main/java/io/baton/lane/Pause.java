package io.baton.lane;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** A moment in which no handler call of any topic runs. It ends when it is closed. */
public final class Pause implements AutoCloseable {
  /** How long all topics wait for the calls that are running. */
  private static final Duration PATIENCE = Duration.ofMillis(200);

  /** Between two such waits, the topics work for at least this long. */
  private static final long REST_MILLIS = 500;

  private final List<Calls> held = new ArrayList<>();
  private Runnable leave = () -> {};

  private Pause() {}

  /**
   * Waits for such a moment. A slow call is first waited out while everything goes on. If calls are
   * slow again then, their topics start no new ones, and the other topics still go on.
   */
  public static Pause begin() throws InterruptedException {
    Pause pause = new Pause();
    try {
      for (boolean first = true; !pause.tryToEnter(); first = false) {
        pause.awaitSlowCalls(!first);
      }
      return pause;
    } catch (InterruptedException e) {
      pause.close();
      throw e;
    }
  }

  private boolean tryToEnter() throws InterruptedException {
    Runnable entered = Calls.tryToEnterAlone(PATIENCE);
    leave = entered == null ? leave : entered;
    return entered != null;
  }

  private void awaitSlowCalls(boolean hold) throws InterruptedException {
    List<Calls> slow = Calls.ofAllTopics().stream().filter(c -> c.isSlowerThan(PATIENCE)).toList();
    if (hold) {
      slow.forEach(calls -> calls.hold(true));
      held.addAll(slow);
    }
    for (Calls calls : slow) {
      calls.awaitRunning();
    }
    Thread.sleep(REST_MILLIS);
  }

  @Override
  public void close() {
    leave.run();
    held.forEach(calls -> calls.hold(false));
  }
}
