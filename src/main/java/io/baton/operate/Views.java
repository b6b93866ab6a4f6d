package io.baton.operate;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.baton.broker.DeadQueue;
import io.baton.cluster.Leadership;
import io.baton.cluster.NodeStatus;
import io.baton.config.Topic;
import io.baton.ledger.Audit;
import io.baton.ledger.DeadCopies;
import io.baton.ledger.Ledger;
import io.baton.ledger.Reports;
import io.baton.ledger.model.MessageState;
import io.baton.message.Envelope;
import io.baton.message.Ids;
import io.baton.runtime.RunningTopic;
import io.baton.support.Ip;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What the API answers. The components' names are the JSON's, which users rely on. */
final class Views {
  private Views() {}

  static String name(MessageState state) {
    return state.name().toLowerCase(Locale.ROOT);
  }

  /** An answer that the audit can sum up. */
  interface Result {
    String result();
  }

  record Progress(String act, long done) {}

  record TopicView(
      String topic,
      String strategy,
      @Nullable String leader,
      @Nullable String leaderIp,
      @Nullable String pin,
      boolean paused,
      long waiting,
      double oldestWaitingSeconds,
      long handled,
      long dead,
      long parked,
      long duplicates,
      long conflicts,
      long unbatched,
      long filtered,
      long mixedPriorities,
      @Nullable Long queued,
      @Nullable Long inDeadQueue,
      String handler,
      List<String> problems,
      List<Progress> acts) {
    static TopicView of(RunningTopic running, List<String> problems, List<Progress> acts) {
      Ledger ledger = running.ledger();
      return of(running, ledger.reports().counts(), ledger.commands().pause().on(), problems, acts);
    }

    static TopicView of(
        RunningTopic running,
        Reports.Counts counts,
        boolean paused,
        List<String> problems,
        List<Progress> acts) {
      Optional<Leadership> leadership = running.cluster().leadership();

      Topic topic = running.topic();
      Optional<Leadership.Leader> leader = leadership.flatMap(Leadership::leader);
      return new TopicView(
          topic.name(),
          topic.strategyName(),
          leader.map(Leadership.Leader::id).orElse(null),
          leader.map(node -> node.ip().toString()).orElse(null),
          leadership.flatMap(Leadership::pin).map(Ip::toString).orElse(null),
          paused,
          counts.waiting(),
          counts.waiting() == 0 ? 0 : running.ledger().timeline().oldestAge().toMillis() / 1000.0,
          counts.handled(),
          counts.dead(),
          counts.parked(),
          counts.intake().duplicates(),
          counts.intake().conflicts(),
          counts.intake().unbatched(),
          counts.intake().filtered(),
          counts.intake().mixedPriorities(),
          running.health().queued(),
          running.health().inDeadQueue(),
          running.health().isHandlerDown() ? "down" : "up",
          problems,
          acts);
    }
  }

  record MessageView(
      String msgID,
      @Nullable String batchNo,
      String state,
      @Nullable Long position,
      int attempts,
      @Nullable String lastError,
      @Nullable String failedOn,
      @Nullable String deadID,
      @Nullable String node,
      @Nullable String nodeIp,
      Instant storedAt,
      @Nullable Instant nextAttemptAt,
      @Nullable Instant finishedAt) {
    static MessageView of(Reports.Row row) {
      return of(row, null);
    }

    /** A dead message of which the ledger has only the copy. */
    static MessageView of(DeadCopies.Look dead, Optional<Ids> ids) {
      Envelope message = dead.copy().message();
      return new MessageView(
          ids.map(Ids::msgId).orElse(""),
          ids.map(Ids::batchNo).orElse(null),
          name(MessageState.DEAD),
          null,
          0,
          DeadQueue.reason(message),
          null,
          message.deadId(),
          null,
          null,
          dead.since(),
          null,
          dead.since());
    }

    static MessageView of(Reports.Row row, @Nullable String deadID) {
      return new MessageView(
          row.ids().msgId(),
          row.ids().batchNo(),
          name(row.state()),
          row.state() == MessageState.EARLY ? null : row.position(),
          row.attempts(),
          row.lastError(),
          row.failedOn(),
          deadID,
          row.nodeId(),
          row.nodeIp(),
          row.storedAt(),
          row.state() == MessageState.WAITING ? row.dueAt() : null,
          row.finishedAt());
    }
  }

  record BatchView(
      @Nullable String batchNo,
      String state,
      @Nullable String owner,
      @Nullable String ownerIp,
      @Nullable Long epoch,
      long backlog,
      @Nullable MessageView head,
      @Nullable GapView gap) {
    static BatchView of(Reports.Batch batch) {
      Reports.Row head = batch.head();
      Reports.Owner owner = batch.owner();
      Reports.Gap gap = batch.gap();
      String state =
          head == null
              ? (gap == null ? "idle" : "waiting")
              : head.attempts() > 0 ? "retrying" : "waiting";
      boolean parked = (head != null && head.parked()) || (gap != null && gap.parked());
      return new BatchView(
          Ids.batchNoOf(batch.batch()),
          parked ? "parked" : state,
          owner == null ? null : owner.nodeId(),
          owner == null ? null : owner.nodeIp(),
          owner == null ? null : owner.epoch(),
          batch.backlog(),
          head == null ? null : MessageView.of(head),
          gap == null
              ? null
              : new GapView(
                  gap.missing(),
                  "The sequence number " + gap.missing() + " is missing",
                  gap.first().position(),
                  gap.first().ids().msgId()));
    }
  }

  record GapView(long missing, String error, long firstEarly, String firstEarlyMsgID) {}

  record DeadView(
      String deadID,
      @Nullable String msgID,
      @Nullable String batchNo,
      String reason,
      @Nullable String contentType,
      int bytes,
      String preview) {
    private static final int PREVIEW_BYTES = 256;

    static DeadView of(DeadCopies.Copy copy, Optional<Ids> ids) {
      Envelope message = copy.message();
      byte[] body = message.body();
      return new DeadView(
          message.deadId(),
          ids.map(Ids::msgId).orElse(null),
          ids.map(Ids::batchNo).orElse(null),
          DeadQueue.reason(message),
          message.properties().getContentType(),
          copy.bytes(),
          new String(body, 0, Math.min(body.length, PREVIEW_BYTES), UTF_8));
    }
  }

  record DeadPage(
      List<DeadView> items, @Nullable String next, long total, @Nullable Integer redriving) {}

  record NodeView(String id, String ip, String state, @Nullable Long batches, long silentMillis) {
    static NodeView of(NodeStatus node) {
      return new NodeView(
          node.id(),
          node.ip(),
          node.role().name().toLowerCase(Locale.ROOT),
          node.batches(),
          node.silentMillis());
    }
  }

  record Redriven(int redriven) implements Result {
    @Override
    public String result() {
      return redriven + " redriven";
    }
  }

  record Deleted(int deleted) implements Result {
    @Override
    public String result() {
      return deleted + " deleted";
    }
  }

  record Retried(int retried) implements Result {
    @Override
    public String result() {
      return retried + " retried";
    }
  }

  record Discarded(long discarded) implements Result {
    @Override
    public String result() {
      return discarded + " discarded";
    }
  }

  record Replayed(long replayed, long passedOver) implements Result {
    @Override
    public String result() {
      return replayed + " replayed, " + passedOver + " passed over";
    }
  }

  record ActView(
      Instant at,
      String who,
      String act,
      String subject,
      @Nullable String reason,
      @Nullable String result,
      String node) {
    static ActView of(Audit.Entry entry) {
      Audit.Act act = entry.act();
      return new ActView(
          entry.at(),
          act.who(),
          act.act(),
          act.subject(),
          act.reason(),
          entry.result(),
          act.node());
    }
  }

  record PinView(String pin, @Nullable String warning) {}

  /** Pass {@code next} as {@code after} for the following page. It is null on the last. */
  record Page<T>(List<T> items, @Nullable String next) {
    /** Takes one row more than the limit if a page follows. */
    static <R, T> Page<T> of(
        List<R> rows, int limit, Function<R, String> cursor, Function<R, T> view) {
      return new Page<>(
          rows.stream().limit(limit).map(view).toList(),
          rows.size() > limit ? cursor.apply(rows.get(limit - 1)) : null);
    }
  }
}
