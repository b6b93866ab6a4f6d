package io.baton.cluster.claim;

import io.baton.ledger.HandlerStates;
import io.baton.ledger.Roster;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;

/**
 * The batches that are lent to relieved members for their probes. A loan only changes who should
 * own a batch. The claim in the ledger still decides who does.
 */
final class Loans {
  private final HandlerStates states;

  /** The borrowers, by batch. */
  private volatile Map<String, Long> lent = Map.of();

  /** The members that ask, and that this one may answer. */
  private final Queue<Long> asking = new ConcurrentLinkedQueue<>();

  Loans(HandlerStates states) {
    this.states = states;
  }

  /** Returns whether a loan has ended. */
  synchronized boolean see(List<Roster.Lease> leases, boolean mayLend) {
    Map<String, Long> before = lent;
    Map<String, Long> now = new HashMap<>();
    asking.clear();
    for (Roster.Lease lease : leases) {
      HandlerStates.State state = lease.handler();
      if (state != null && state.loan() != null) {
        now.put(state.loan(), lease.member().id());
      } else if (state != null && state.asking() && mayLend) {
        asking.add(lease.member().id());
      }
    }
    lent = now;
    return !now.entrySet().containsAll(before.entrySet());
  }

  @Nullable Long borrower(String batch) {
    return lent.get(batch);
  }

  /** Returns whether a member has asked for a batch, and is to have this one. */
  boolean lend(String batch) {
    Long borrower = asking.poll();
    try {
      if (borrower == null || !states.lend(batch, borrower)) {
        return false;
      }
    } catch (DataAccessException e) {
      LoggerFactory.getLogger(Loans.class).debug("Could not lend a batch", e);
      return false;
    }
    synchronized (this) { // Or this member would claim it again before its next roll.
      Map<String, Long> now = new HashMap<>(lent);
      now.put(batch, borrower);
      lent = now;
    }
    return true;
  }
}
