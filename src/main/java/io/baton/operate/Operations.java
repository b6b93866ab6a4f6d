package io.baton.operate;

import static org.springframework.http.HttpStatus.BAD_REQUEST;
import static org.springframework.http.HttpStatus.CONFLICT;

import io.baton.cluster.Leadership;
import io.baton.cluster.NodeStatus;
import io.baton.intake.Storer;
import io.baton.ledger.Ledger;
import io.baton.ledger.Reports;
import io.baton.ledger.model.MessageState;
import io.baton.operate.Acts.Caller;
import io.baton.operate.Views.BatchView;
import io.baton.operate.Views.MessageView;
import io.baton.operate.Views.Page;
import io.baton.operate.Views.TopicView;
import io.baton.runtime.RunningTopic;
import io.baton.runtime.TopicRunner;
import io.baton.support.Deadline;
import io.baton.support.Ip;
import io.baton.support.Text;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.springframework.web.server.ResponseStatusException;

/** What an operator can ask of a topic and its batches or order, whichever way it arrives. */
final class Operations {
  /** How long to wait for an owner to act. It needs 200 ms, or more while the message runs. */
  private static final Duration PATIENCE = Duration.ofSeconds(5);

  private final Lookup lookup;
  private final Acts acts;

  Operations(Lookup lookup, Acts acts) {
    this.lookup = lookup;
    this.acts = acts;
  }

  TopicView counts(String topic) {
    return counts(lookup.runner(topic), lookup.running(topic));
  }

  private TopicView counts(TopicRunner runner, RunningTopic on) {
    return TopicView.of(on, runner.problems(), acts.progress(on.topic().name()));
  }

  /** These can be read even while the ledger cannot. */
  List<String> problems(String topic) {
    return lookup.runner(topic).problems();
  }

  /** Lists the topics that have started on this node. */
  Page<TopicView> topics() {
    return new Page<>(
        lookup.all().stream()
            .flatMap(runner -> runner.running().map(on -> counts(runner, on)).stream())
            .toList(),
        null);
  }

  Page<Views.NodeView> nodes(String topic) {
    Map<String, NodeStatus> byId =
        new TreeMap<>(); // For a moment, a node that has restarted is heard twice.
    lookup
        .running(topic)
        .cluster()
        .nodes()
        .forEach(
            one ->
                byId.merge(one.id(), one, (a, b) -> a.silentMillis() <= b.silentMillis() ? a : b));
    return new Page<>(byId.values().stream().map(Views.NodeView::of).toList(), null);
  }

  /** A pause waits a while for the running calls. It stands even if they outlast that. */
  TopicView pause(String topic, boolean on, Caller caller)
      throws IOException, InterruptedException {
    return acts.run(topic, caller, on ? "pause" : "resume", "", progress -> pause(topic, on));
  }

  private TopicView pause(String topic, boolean on) throws IOException, InterruptedException {
    lookup.running(topic).cluster().pause(on);
    Deadline deadline = Deadline.in(PATIENCE);
    while (on
        && !lookup.running(topic).ledger().reports().claims().isEmpty()
        && !deadline.passed()) {
      Thread.sleep(50);
    }
    return counts(topic);
  }

  /** A pin that no live node has is accepted, since its node may be about to start. */
  Views.PinView pin(String topic, String ip, Caller caller)
      throws IOException, InterruptedException {
    return acts.run(topic, caller, "pin", Acts.subject("ip", ip), progress -> pin(topic, ip));
  }

  private Views.PinView pin(String topic, String ip) throws IOException, InterruptedException {
    Leadership leadership =
        lookup
            .running(topic)
            .cluster()
            .leadership()
            .filter(lead -> lead.pin().isPresent())
            .orElseThrow(
                () -> new ResponseStatusException(CONFLICT, "Only the strategy pinned has a pin."));
    Ip address =
        Ip.parse(ip)
            .orElseThrow(
                () ->
                    new ResponseStatusException(
                        BAD_REQUEST, "ip must be an IPv4 or IPv6 address."));
    return new Views.PinView(address.toString(), leadership.movePin(address).orElse(null));
  }

  Page<BatchView> batches(
      String topic, String state, @Nullable String owner, String after, int limit) {
    Lookup.checkPage(limit, after.indexOf(0) < 0);
    Ledger ledger = lookup.ledger(topic);
    if (owner != null && !state.equals("waiting")) {
      throw new ResponseStatusException(BAD_REQUEST, "Give state or owner, and not both.");
    }
    List<String> keys =
        switch (state) {
          case "parked" -> ledger.reports().parkedBatches(after, limit + 1);
          case "waiting" ->
              owner == null
                  ? ledger.backlog().batches(after, limit + 1)
                  : ledger.reports().ownedBatches(Lookup.checked("owner", owner), after, limit + 1);
          default ->
              throw new ResponseStatusException(BAD_REQUEST, "state must be parked or waiting.");
        };
    List<String> page = keys.subList(0, Math.min(limit, keys.size()));
    return new Page<>(
        ledger.reports().batches(page).stream().map(BatchView::of).toList(),
        keys.size() > limit ? page.get(limit - 1) : null);
  }

  BatchView batch(String topic, @Nullable String batchNo, @Nullable String msgId) {
    return BatchView.of(lookup.find(topic, batchNo, msgId));
  }

  BatchView retry(String topic, @Nullable String batchNo, @Nullable String msgId, Caller caller)
      throws IOException, InterruptedException {
    return acts.run(
        topic,
        caller,
        "retry",
        Acts.subject("batchNo", batchNo, "msgID", msgId),
        progress -> {
          Reports.Batch batch = lookup.find(topic, batchNo, msgId);
          lookup.ledger(topic).commands().retryNow(head(batch).ids().msgId());
          return BatchView.of(batch);
        });
  }

  Views.Retried retryAll(String topic, Caller caller) throws IOException, InterruptedException {
    return acts.run(
        topic,
        caller,
        "retry-all",
        "",
        progress -> new Views.Retried(lookup.ledger(topic).commands().retryAll(progress::accept)));
  }

  /** Shows the message as waiting if the owner has not acted in time. The command stands. */
  MessageView skip(String topic, @Nullable String batchNo, String msgId, Caller caller)
      throws IOException, InterruptedException {
    return acts.run(
        topic,
        caller,
        "skip",
        Acts.subject("batchNo", batchNo, "msgID", msgId),
        progress -> skip(topic, batchNo, msgId));
  }

  private MessageView skip(String topic, @Nullable String batchNo, String msgId)
      throws InterruptedException {
    Reports.Row head = head(lookup.find(topic, batchNo, msgId));
    if (!head.ids().msgId().equals(msgId)) {
      throw new ResponseStatusException(
          CONFLICT,
          "The head of the batch is "
              + Text.quote(head.ids().msgId())
              + ", and only the head can be skipped.");
    }
    lookup
        .ledger(topic)
        .commands()
        .bury(
            msgId,
            "Skipped by an operator"
                + (head.lastError() == null ? "" : " after: " + head.lastError()));
    Deadline deadline = Deadline.in(PATIENCE);
    Reports.Row row = lookup.row(topic, msgId);
    while (row.state() == MessageState.WAITING && !deadline.passed()) {
      Thread.sleep(50);
      row = lookup.row(topic, msgId);
    }
    if (row.state().isFinished() && row.state() != MessageState.DEAD) {
      throw new ResponseStatusException(
          CONFLICT, "The message was " + Views.name(row.state()) + " before it could be skipped.");
    }
    return MessageView.of(row);
  }

  BatchView skipGap(String topic, String batchNo, long missing, Caller caller)
      throws IOException, InterruptedException {
    return acts.run(
        topic,
        caller,
        "skip-gap",
        Acts.subject("batchNo", batchNo, "missing", missing),
        progress -> skipGap(topic, batchNo, missing));
  }

  private BatchView skipGap(String topic, String batchNo, long missing) {
    Reports.Batch batch = lookup.find(topic, batchNo, null);
    if (!lookup
        .ledger(topic)
        .gaps()
        .skip(batch.batch(), missing, Storer.numbering(lookup.runner(topic).topic()))) {
      throw new ResponseStatusException(
          CONFLICT, "The batch does not wait for the sequence number " + missing + ".");
    }
    return batch(topic, batchNo, null);
  }

  private static Reports.Row head(Reports.Batch batch) {
    if (batch.head() == null) {
      throw new ResponseStatusException(
          CONFLICT,
          batch.gap() == null
              ? "Nothing waits in this batch."
              : "The batch waits for the sequence number "
                  + batch.gap().missing()
                  + ". Publish it, or use skip-gap.");
    }
    return batch.head();
  }
}
