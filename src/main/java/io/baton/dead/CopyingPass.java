package io.baton.dead;

import io.baton.broker.DeadIds;
import io.baton.broker.DeadQueueLock;
import io.baton.ledger.DeadCopies;
import io.baton.message.Envelope;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;

/**
 * One pass through the dead queue that brings it and the ledger's copies in line. The queue loses
 * what is redriven or there twice, and the ledger gains what it did not know.
 */
final class CopyingPass implements DeadQueueLock.Visitor {
  private final DeadCopies copies;
  private final boolean ledgerMayStandIn;
  private final DeadQueueLock.Visitor first;
  private final Set<String> seen = new HashSet<>();
  private @Nullable DataAccessException failure;

  /**
   * @param ledgerMayStandIn whether it may keep what the queue does not take back
   * @param first sees the messages before the ledger does, and may take some out
   */
  CopyingPass(DeadCopies copies, boolean ledgerMayStandIn, DeadQueueLock.Visitor first) {
    this.copies = copies;
    this.ledgerMayStandIn = ledgerMayStandIn;
    this.first = first;
  }

  void run(DeadQueueLock lock) throws IOException, InterruptedException {
    copies.beginPass();
    try {
      lock.pass(this);
    } catch (IOException | InterruptedException | RuntimeException e) {
      if (!seen.isEmpty()) {
        copies.keepAll(); // The messages in hand were given back, which a delivery limit counts.
      }
      throw e;
    }
    if (failure != null) {
      throw failure;
    }
    copies.endPass();
  }

  /** A failure of the database does not cut the pass short, which would give messages back. */
  @Override
  public List<Envelope> visit(List<Envelope> messages) throws InterruptedException {
    List<Envelope> distinct = new ArrayList<>();
    List<Envelope> repeats = new ArrayList<>();
    messages.forEach(message -> (seen.add(message.deadId()) ? distinct : repeats).add(message));
    List<Envelope> staying = first.visit(distinct);
    try {
      if (failure == null) {
        staying = copies.found(staying);
        // If the queue has shrunk meanwhile, a repeat may be the very copy that this pass put
        // there.
        repeats.removeIf(repeat -> copies.keep(repeat.deadId()));
      }
    } catch (DataAccessException e) {
      failure = e;
    }
    return Stream.concat(staying.stream(), repeats.stream()).toList();
  }

  /** A pass that broke off has named the messages before these, and moved them to the end. */
  @Override
  public String idBeforeHead() {
    return copies.lastBefore(DeadIds.FIRST_DATED);
  }

  @Override
  public boolean keepsInstead(List<Envelope> refused) {
    return ledgerMayStandIn
        && failure == null
        && refused.stream().allMatch(one -> copies.keepUnsent(one.deadId()));
  }
}
