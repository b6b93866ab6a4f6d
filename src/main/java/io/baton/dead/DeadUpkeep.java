package io.baton.dead;

import io.baton.support.Deadline;
import io.baton.support.Loop;
import io.baton.support.Pace;
import java.io.IOException;
import java.time.Duration;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;

/** Copies at first what only the dead queue has, and from then on has the dead messages tidied. */
public final class DeadUpkeep implements Loop.Step {
  private final DeadLetters dead;
  private final DeadLetterBrowser browser;
  private final Duration retention;
  private final Pace pace;
  private boolean copied;
  private Deadline next = Deadline.now();

  public DeadUpkeep(DeadLetters dead, DeadLetterBrowser browser, Duration retention, Pace pace) {
    this.dead = dead;
    this.browser = browser;
    this.retention = retention;
    this.pace = pace;
  }

  @Override
  public Duration run() throws InterruptedException {
    try {
      if (!copied) {
        browser.copyUnknown();
        copied = true;
      }
      if (next.passed() || dead.wereRefused()) {
        dead.tidy(retention);
        browser.noteIds();
        next = Deadline.in(pace.inLedger(Duration.ZERO));
      }
    } catch (IOException | DataAccessException e) {
      next = Deadline.now();
      LoggerFactory.getLogger(DeadUpkeep.class).debug("Could not tidy the dead messages", e);
    }
    return DeadLetters.TIDY_EVERY;
  }
}
