package io.baton.cluster.claim;

import io.baton.cluster.Freshness;
import io.baton.lane.Tenure;
import io.baton.ledger.Roster;
import io.baton.ledger.model.Member;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** A tenure under claim: from joining to leaving or being expelled. */
final class ClaimTenure implements Tenure {
  final Freshness freshness = new Freshness();

  final Loans loans;
  private final Member member;
  private volatile RendezvousHash owners = new RendezvousHash(List.of());
  private volatile boolean leaving;
  private volatile boolean paused;
  private volatile @Nullable String held;
  private int members;
  private final AtomicLong outages = new AtomicLong();

  ClaimTenure(Member member, Loans loans) {
    this.loans = loans;
    this.member = member;
  }

  /**
   * Returns whether a member has come, gone or begun to leave, or a pause or hold has begun or
   * ended.
   */
  boolean see(Roster.Roll roll) {
    List<Roster.Lease> leases = roll.leases();
    boolean pausedBefore = paused;
    paused = roll.paused();
    boolean holdChanged = !Objects.equals(held, roll.held());
    held = roll.held();
    RendezvousHash before = owners;
    int countBefore = members;
    owners =
        new RendezvousHash(
            leases.stream().filter(Roster.Lease::accepting).map(Roster.Lease::member).toList());
    members = leases.size();
    return !owners.equals(before)
        || members != countBefore
        || paused != pausedBefore
        || holdChanged;
  }

  void beginLeaving() {
    leaving = true;
  }

  boolean isLeaving() {
    return leaving;
  }

  void outage() {
    outages.incrementAndGet();
  }

  @Override
  public Member member() {
    return member;
  }

  @Override
  public boolean isFresh() {
    return freshness.isFresh();
  }

  @Override
  public boolean awaitFresh() throws InterruptedException {
    return freshness.await();
  }

  @Override
  public long outages() {
    return outages.get();
  }

  @Override
  public boolean wants(String batch, long avoid) {
    Long borrower = loans.borrower(batch);
    return !leaving
        && !paused
        && !batch.equals(held)
        && (borrower == null ? owners.owner(batch, avoid) : borrower) == member.id();
  }

  @Override
  public boolean lend(String batch) {
    return loans.lend(batch);
  }

  @Override
  public boolean hasPeer() {
    return owners.members().stream().anyMatch(other -> other.id() != member.id());
  }

  @Override
  public void end() {
    freshness.end();
  }
}
