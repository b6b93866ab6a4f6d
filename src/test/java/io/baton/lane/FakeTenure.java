package io.baton.lane;

import io.baton.ledger.model.Member;
import java.util.function.BiPredicate;

/** A tenure that does what a test tells it to. At first it is fresh, and wants every batch. */
public class FakeTenure implements Tenure {
  public volatile BiPredicate<String, Long> wanted = (batch, avoid) -> true;
  public volatile boolean peer;
  private final Member member;
  private boolean fresh = true;
  private boolean ended;
  private int waiting;
  private long outages;

  public FakeTenure(Member member) {
    this.member = member;
  }

  public synchronized void setFresh(boolean now) {
    fresh = now;
    notifyAll();
  }

  public synchronized void outage() {
    outages++;
  }

  /** Whether a thread waits for it to be fresh. */
  public synchronized boolean isAwaited() {
    return waiting > 0;
  }

  public synchronized boolean hasEnded() {
    return ended;
  }

  @Override
  public Member member() {
    return member;
  }

  @Override
  public synchronized boolean isFresh() {
    return fresh && !ended;
  }

  @Override
  public synchronized boolean awaitFresh() throws InterruptedException {
    waiting++;
    try {
      while (!fresh && !ended) {
        wait();
      }
    } finally {
      waiting--;
    }
    return !ended;
  }

  @Override
  public synchronized long outages() {
    return outages;
  }

  @Override
  public boolean wants(String batch, long avoid) {
    return wanted.test(batch, avoid);
  }

  @Override
  public boolean hasPeer() {
    return peer;
  }

  @Override
  public synchronized void end() {
    ended = true;
    notifyAll();
  }
}
