package io.baton.support;

import java.time.Duration;
import org.slf4j.LoggerFactory;

/** Bounds the lines about single messages, of which a bad day can bring thousands a second. */
public final class LogBudget {
  private static final int LINES = 200;
  private static final Duration PERIOD = Duration.ofSeconds(10);

  private final String topic;
  private Deadline renewed = Deadline.now();
  private int asked;

  public LogBudget(String topic) {
    this.topic = topic;
  }

  /** Whether another line may be written. The first refusal of a period is logged itself. */
  public synchronized boolean allows() {
    if (renewed.passed()) {
      renewed = Deadline.in(PERIOD);
      asked = 0;
    }
    if (++asked == LINES + 1) {
      LoggerFactory.getLogger(LogBudget.class)
          .warn(
              "Many messages fail. Only {} lines in {} s name them; the API has each one's error. topic={}",
              LINES,
              PERIOD.toSeconds(),
              topic);
    }
    return asked <= LINES;
  }
}
