package io.baton.ledger;

/** The writer has been replaced, and its write changed nothing. */
public final class Fenced extends RuntimeException {
  Fenced(String message) {
    super(message, null, false, false);
  }
}
