package io.baton.message;

/** A message that Baton cannot take. The text becomes its reason in the dead queue. */
public final class Unreadable extends RuntimeException {
  public Unreadable(String reason) {
    super(reason, null, false, false);
  }
}
