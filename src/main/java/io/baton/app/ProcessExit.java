package io.baton.app;

import io.baton.support.FatalErrors;
import io.baton.support.Refusal;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.LoggerFactory;
import org.springframework.boot.diagnostics.FailureAnalysis;
import org.springframework.boot.diagnostics.LoggingFailureAnalysisReporter;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.stereotype.Component;

/** Ends the process when the engine cannot go on, so that other nodes take over. */
@Component
final class ProcessExit implements FatalErrors {
  private static final int REFUSED = 1;
  private static final int INTERNAL_ERROR = 70;

  private final ConfigurableApplicationContext context;
  private final AtomicBoolean leaving = new AtomicBoolean();

  ProcessExit(ConfigurableApplicationContext context) {
    this.context = context;
  }

  /** Reports the first refusal, and stops cleanly. */
  @Override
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
      System.exit(REFUSED);
    }
  }

  /** Halts without a clean stop, which could wait for the dead thread. */
  @Override
  public void threadDied(Thread thread, Throwable error) {
    try {
      LoggerFactory.getLogger(ProcessExit.class)
          .error("{} died. Stopping, so that other nodes take over.", thread.getName(), error);
    } finally {
      Runtime.getRuntime().halt(INTERNAL_ERROR);
    }
  }
}
