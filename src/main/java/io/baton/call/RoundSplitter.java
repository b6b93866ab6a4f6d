package io.baton.call;

import io.baton.lane.Caution;
import io.baton.lane.Lanes;
import io.baton.lane.Room;
import io.baton.lane.Turn;
import io.baton.ledger.SqlErrors;
import io.baton.ledger.model.StoredMessage;
import io.baton.route.endpoint.Failures;
import io.baton.support.Text;
import io.baton.support.Throttle;
import java.time.Duration;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Has messages that failed together tried again in smaller rounds, with no attempt used. */
final class RoundSplitter {
  private static final Logger LOG = LoggerFactory.getLogger(RoundSplitter.class);

  private static final Duration CALM_AFTER_DEADLOCK = Duration.ofSeconds(5);
  private static final int CALM_TIMEOUTS = 10;

  private final Handler handler;
  private final Lanes lanes;
  private final FailureRecorder failures;
  private final Throttle log = new Throttle();

  RoundSplitter(Handler handler, Lanes lanes, FailureRecorder failures) {
    this.handler = handler;
    this.lanes = lanes;
    this.failures = failures;
  }

  void failed(Round round, Throwable error) {
    Call call = round.last();
    List<Turn> turns = round.called();
    if (failures.isBatonsFault(call, error) && FailureKinds.retryAfter(error).isEmpty()) {
      turns.forEach(failures::postpone);
      return;
    }
    int count = Turn.count(turns);
    if (log.allows()) {
      LOG.info(
          "{} messages have failed together, and are tried again in smaller parts. topic={} error={}",
          count,
          handler.topic().name(),
          Text.quote(Failures.describe(error)));
    }
    int limit = limit(round, count, error);
    Duration asked = BackOff.atLeast(call.judge(error).atLeast());
    for (Turn turn : turns) {
      long end = turn.message().position() + turn.size();
      boolean culprit = round.knowsCulprit() && turn.lane().equals(call.turn.lane());
      lanes.beware(turn, new Caution(limit, end, culprit ? end - 1 : 0));
      if (asked.isZero() || (round.knowsCulprit() && !culprit)) {
        lanes.giveBack(turn);
      } else {
        failures.excuse(turn, error, asked);
      }
    }
  }

  /**
   * Halving finds one bad message in few calls. But each half would wait as long again for a
   * timeout or a deadlock, so after those the messages go one by one.
   */
  private int limit(Round round, int count, Throwable error) {
    RoundSize size = handler.roundSize();
    if (handler.topic().settings().transactional() && SqlErrors.isConflict(error)) {
      size.halve(round.size(), CALM_AFTER_DEADLOCK);
      return 1;
    }
    if (round.knowsCulprit()) {
      return count - 1;
    }
    if (!round.last().deadline.passed()) {
      return (count + 1) / 2;
    }
    // A call that is far from full has not timed out for its size.
    int full = Math.min(size.now(), handler.topic().settings().perCall());
    long bytes = Turn.messagesOf(round.called()).stream().mapToLong(StoredMessage::bytes).sum();
    if (2 * count > full || 2 * bytes > Room.MAX_BYTES) {
      size.halve(count, handler.topic().settings().timeout().multipliedBy(CALM_TIMEOUTS));
    }
    return 1;
  }
}
