package io.baton.call;

import io.baton.dead.DeadLetters;
import io.baton.lane.Lanes;
import io.baton.lane.Tenure;
import io.baton.lane.Turn;
import io.baton.ledger.Ledger;
import io.baton.ledger.LedgerRetry;
import io.baton.ledger.model.FailureHistory;
import io.baton.ledger.model.MessageState;
import io.baton.ledger.model.StoredMessage;
import io.baton.message.Envelope;
import io.baton.message.Marks;
import io.baton.support.Inbox;
import io.baton.support.Loop;
import io.baton.support.Text;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Records messages as finished, and only then lets their lanes go on (invariant 2). Handled
 * messages share a commit with all that came while the last commit ran.
 */
public final class FinishRecorder {
  private static final Logger LOG = LoggerFactory.getLogger(FinishRecorder.class);

  /** A commit has at most this many messages. */
  private static final int MAX_GROUP = 4000;

  /** While other lanes keep the threads busy, a commit loses nothing by waiting for company. */
  private static final long GATHER_MILLIS = 10;

  private static final int SPARE_LANES = 128;

  private final Inbox<List<Turn>> waiting;
  private final Tenure tenure;
  private final Ledger ledger;
  private final LedgerRetry retry;
  private final Lanes lanes;
  private final DeadLetters dead;
  private int lastGroup;

  public FinishRecorder(
      Tenure tenure,
      Ledger ledger,
      LedgerRetry retry,
      Lanes lanes,
      DeadLetters dead,
      Function<Loop.Step, Loop> loops) {
    waiting = new Inbox<>(loops, this::commitAll);
    this.tenure = tenure;
    this.ledger = ledger;
    this.retry = retry;
    this.lanes = lanes;
    this.dead = dead;
  }

  /**
   * A finish is committed on the caller's thread if no other could share the commit. So is that of
   * a message under suspicion of a crash, since the next suspect may crash the node first.
   */
  void handled(List<Turn> turns) throws InterruptedException {
    if (!lanes.isAlone() && turns.get(0).history().crashes() < FailureHistory.WATCHED) {
      waiting.add(turns);
      return;
    }
    try {
      commit(turns);
    } catch (RuntimeException | Error e) {
      tenure.end(); // A finish that broke off halfway must not let its batch go on.
      throw e;
    }
  }

  private void commitAll(List<Turn> first, BlockingQueue<List<Turn>> following)
      throws InterruptedException {
    if (lanes.queued() > 2 * lastGroup + SPARE_LANES) {
      Thread.sleep(GATHER_MILLIS);
    }
    List<Turn> group = new ArrayList<>(first);
    int room = MAX_GROUP - Turn.count(first);
    for (List<Turn> next; (next = following.peek()) != null && Turn.count(next) <= room; ) {
      group.addAll(following.remove());
      room -= Turn.count(next);
    }
    lastGroup = group.size();
    commit(group);
  }

  private void commit(List<Turn> group) throws InterruptedException {
    List<StoredMessage> messages = Turn.messagesOf(group);
    retry.run(() -> ledger.outcomes().handled(tenure.member(), messages, Turn.failedBefore(group)));
    if (tenure.finished(messages, MessageState.HANDLED)) {
      lanes.finished(group);
    }
  }

  /**
   * Moves a message to the dead queue. That queue has it before the ledger lets it go, so a crash
   * in between puts it there twice.
   */
  void bury(Turn turn, Envelope envelope, Runnable ifRefused) throws InterruptedException {
    String reason = retry.call(() -> ledger.backlog().lastError(turn.message())).orElse("Given up");
    try {
      dead.put(Marks.withStoredIds(envelope, turn.message().ids()), reason);
    } catch (IOException e) {
      LOG.debug("The dead queue is away", e);
      ifRefused.run();
      return;
    }
    retry.run(() -> ledger.outcomes().dead(tenure.member(), turn.message()));
    if (tenure.finished(List.of(turn.message()), MessageState.DEAD)) {
      if (ledger.problems().log().allows()) {
        LOG.warn(
            "Moved a message to the dead queue. topic={} {} reason={}",
            dead.topic(),
            turn.message().ids(),
            Text.quote(reason));
      }
      lanes.finished(List.of(turn));
    }
  }
}
