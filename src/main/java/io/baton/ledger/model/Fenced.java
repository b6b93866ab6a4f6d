package io.baton.ledger.model;

/** The writer has been replaced, and its write changed nothing. */
public final class Fenced extends RuntimeException {
  public Fenced(String message) {
    super(message, null, false, false);
  }

  public static Fenced expelled() {
    return new Fenced("This node was silent for too long, and its batches were taken over");
  }
}
