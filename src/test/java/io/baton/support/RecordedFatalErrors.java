package io.baton.support;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Keeps what would end a standalone node's process. */
public final class RecordedFatalErrors implements FatalErrors {
  private final List<Throwable> errors = new CopyOnWriteArrayList<>();

  @Override
  public void refuse(Refusal refusal) {
    errors.add(refusal);
  }

  @Override
  public void threadDied(Thread thread, Throwable error) {
    errors.add(error);
  }

  public List<Throwable> all() {
    return errors;
  }
}
