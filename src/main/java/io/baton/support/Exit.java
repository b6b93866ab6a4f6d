package io.baton.support;

import java.util.concurrent.atomic.AtomicBoolean;
import org.springframework.boot.diagnostics.FailureAnalysis;
import org.springframework.boot.diagnostics.LoggingFailureAnalysisReporter;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.stereotype.Component;

/** Ends a running node for a reason that a background thread has found. */
@Component
public class Exit {
  private final ConfigurableApplicationContext context;
  private final AtomicBoolean leaving = new AtomicBoolean();

  public Exit(ConfigurableApplicationContext context) {
    this.context = context;
  }

  /** Reports the first refusal, stops cleanly and exits with status 1. Returns at once. */
  public void refuse(Refusal refusal) {
    if (leaving.compareAndSet(false, true)) {
      new LoggingFailureAnalysisReporter()
          .report(new FailureAnalysis(refusal.problem(), refusal.cure(), refusal));
      // A clean stop waits for the caller's thread, so it needs one of its own.
      Thread thread = new Thread(this::leave, "baton.exit");
      thread.setDaemon(false);
      thread.start();
    }
  }

  @SuppressWarnings("SystemExitOutsideMain")
  private void leave() {
    try {
      context.close();
    } finally {
      System.exit(1);
    }
  }
}
