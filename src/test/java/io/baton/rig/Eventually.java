package io.baton.rig;

import java.time.Duration;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** Waits for what happens within milliseconds, with a deadline that suits a starved machine. */
public final class Eventually {
  public static final Duration PATIENCE = Duration.ofSeconds(Long.getLong("rig.patience", 60));

  private Eventually() {}

  public static ConditionFactory await() {
    return Awaitility.await()
        .atMost(PATIENCE)
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(10))
        .dontCatchUncaughtExceptions();
  }
}
