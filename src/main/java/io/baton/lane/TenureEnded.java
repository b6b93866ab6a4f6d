package io.baton.lane;

/** The tenure has ended, so the work in hand is dropped. The next owner finds it in the ledger. */
public final class TenureEnded extends RuntimeException {
  TenureEnded() {
    super("The tenure has ended", null, false, false);
  }
}
