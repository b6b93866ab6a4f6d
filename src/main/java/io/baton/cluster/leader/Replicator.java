package io.baton.cluster.leader;

import io.baton.broker.NoticePublisher;
import io.baton.cluster.NodeIdentity;
import io.baton.ledger.Ledger;
import io.baton.ledger.Replica;
import io.baton.ledger.SqlErrors;
import io.baton.ledger.model.Member;
import io.baton.support.Problems;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;

/** Keeps this node's own ledger in step with what the leaders have finished. */
final class Replicator {
  /** More than the finishes that can be recorded here and not yet have their receipts. */
  private static final int RESENT_RECEIPTS = 5000;

  private final NodeIdentity self;
  private final Ledger ledger;
  private final NoticePublisher notices;
  private volatile boolean away;

  Replicator(NodeIdentity self, Ledger ledger, NoticePublisher notices) {
    this.self = self;
    this.ledger = ledger;
    this.notices = notices;
  }

  /**
   * Records another node's receipts. This node's tenure ends first if they are from a later leader,
   * or name a message that waits here: the tenure might end without it, and forget its id.
   */
  void keep(Receipts receipts, @Nullable LeaderTenure own) {
    try {
      if (own != null) {
        if (own.epoch > receipts.epoch() && record(receipts, true)) {
          return;
        }
        own.end();
      }
      record(receipts, false);
    } catch (DataAccessException e) {
      ledger.noteIfRefusal(e);
      ledger
          .problems()
          .note(
              Problems.Kind.RECEIPTS,
              "The ledger does not take the leader's receipts: " + SqlErrors.words(e));
      throw e;
    }
  }

  private boolean record(Receipts receipts, boolean leading) {
    return ledger.replica().keep(receipts.receipts(), receipts.node(), receipts.ip(), leading);
  }

  /** Clears what earlier tenures have left in the ledger, and makes this node its only member. */
  Member joinAfresh() {
    ledger.roster().leases().forEach(lease -> ledger.roster().leave(lease.member()));
    ledger.replica().forgetUnfinished();
    return ledger.roster().join(self.id(), self.ip(), self.process()).orElseThrow();
  }

  /** Sends the latest receipts again, since a crash may have kept them from going out. */
  void resendLatest(long epoch) throws IOException, InterruptedException {
    List<Replica.Receipt> latest = ledger.replica().latest(self.id(), RESENT_RECEIPTS);
    if (!latest.isEmpty()) {
      notices.sendConfirmed(
          new Receipts(self.id(), self.ip(), self.process(), epoch, latest).notice());
    }
  }

  /** Drops the unfinished messages, which the broker has given to the next leader. */
  void forgetUnfinished() {
    try {
      ledger.replica().forgetUnfinished();
    } catch (DataAccessException e) {
      LoggerFactory.getLogger(Replicator.class).debug("The next tenure will forget them", e);
    }
  }

  /** While the ledger is away, this node does not offer to lead. */
  boolean isAway() {
    return away;
  }

  void failed(DataAccessException error) {
    away = true;
    ledger.outage().failed(this, error);
  }

  /** Tries the ledger with a write, since one that can only be read is of no use to a leader. */
  void probe() {
    try {
      ledger.replica().forgetUnfinished();
      away = false;
      ledger.outage().recovered(this);
    } catch (DataAccessException e) {
      ledger.outage().failed(this, e);
    }
  }
}
