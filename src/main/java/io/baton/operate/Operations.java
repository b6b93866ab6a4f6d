package io.baton.operate;

import static org.springframework.http.HttpStatus.BAD_REQUEST;
import static org.springframework.http.HttpStatus.CONFLICT;
import static org.springframework.http.HttpStatus.NOT_FOUND;
import static org.springframework.http.HttpStatus.SERVICE_UNAVAILABLE;

import io.baton.cluster.Leadership;
import io.baton.cluster.NodeStatus;
import io.baton.dead.DeadLetterBrowser;
import io.baton.intake.Storer;
import io.baton.ledger.Ledger;
import io.baton.ledger.Reports;
import io.baton.ledger.model.MessageState;
import io.baton.message.Identity;
import io.baton.message.Ids;
import io.baton.operate.Views.BatchView;
import io.baton.operate.Views.MessageView;
import io.baton.operate.Views.Page;
import io.baton.operate.Views.TopicView;
import io.baton.runtime.Node;
import io.baton.runtime.RunningTopic;
import io.baton.runtime.TopicRunner;
import io.baton.support.Deadline;
import io.baton.support.Ip;
import io.baton.support.Text;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.web.server.ResponseStatusException;

/** Everything that an operator can ask or order, whichever way it arrives. */
final class Operations {
  static final int MAX_PAGE = 1000;

  private static final Logger LOG = LoggerFactory.getLogger(Operations.class);

  /** How long to wait for an owner to act. It needs 200 ms, or more while the message runs. */
  private static final Duration PATIENCE = Duration.ofSeconds(5);

  private final Node node;

  Operations(Node node) {
    this.node = node;
  }

  TopicView counts(String topic) {
    return TopicView.of(running(topic), problems(topic));
  }

  /** These can be read even while the ledger cannot. */
  List<String> problems(String topic) {
    return runner(topic).problems();
  }

  /** Lists the topics that have started on this node. */
  Page<TopicView> topics() {
    return new Page<>(
        node.topics().stream()
            .flatMap(
                runner ->
                    runner.running().map(topic -> TopicView.of(topic, runner.problems())).stream())
            .toList(),
        null);
  }

  Page<Views.NodeView> nodes(String topic) {
    Map<String, NodeStatus> byId =
        new TreeMap<>(); // For a moment, a node that has restarted is heard twice.
    running(topic)
        .cluster()
        .nodes()
        .forEach(
            one ->
                byId.merge(one.id(), one, (a, b) -> a.silentMillis() <= b.silentMillis() ? a : b));
    return new Page<>(byId.values().stream().map(Views.NodeView::of).toList(), null);
  }

  /** A pause waits a while for the running calls. It stands even if they outlast that. */
  TopicView pause(String topic, boolean on) throws IOException, InterruptedException {
    running(topic).cluster().pause(on);
    LOG.info("An operator has {} the topic. topic={}", on ? "paused" : "resumed", topic);
    Deadline deadline = Deadline.in(PATIENCE);
    while (on && !running(topic).ledger().reports().claims().isEmpty() && !deadline.passed()) {
      Thread.sleep(50);
    }
    return counts(topic);
  }

  /** A pin that no live node has is accepted, since its node may be about to start. */
  Views.PinView pin(String topic, String ip) throws IOException, InterruptedException {
    Leadership leadership =
        running(topic)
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

  MessageView message(String topic, String msgId) {
    return MessageView.of(row(topic, msgId));
  }

  Page<BatchView> batches(
      String topic, String state, @Nullable String owner, String after, int limit) {
    if (limit < 1 || limit > MAX_PAGE || after.indexOf(0) >= 0) {
      throw new ResponseStatusException(
          BAD_REQUEST,
          "limit must be from 1 to " + MAX_PAGE + ", and after must be a page's next.");
    }
    Ledger ledger = ledger(topic);
    if (owner != null && !state.equals("waiting")) {
      throw new ResponseStatusException(BAD_REQUEST, "Give state or owner, and not both.");
    }
    List<String> keys =
        switch (state) {
          case "parked" -> ledger.reports().parkedBatches(after, limit + 1);
          case "waiting" ->
              owner == null
                  ? ledger.backlog().batches(after, limit + 1)
                  : ledger.reports().ownedBatches(checked("owner", owner), after, limit + 1);
          default ->
              throw new ResponseStatusException(BAD_REQUEST, "state must be parked or waiting.");
        };
    List<String> page = keys.subList(0, Math.min(limit, keys.size()));
    return new Page<>(
        ledger.reports().batches(page).stream().map(BatchView::of).toList(),
        keys.size() > limit ? page.get(limit - 1) : null);
  }

  BatchView batch(String topic, @Nullable String batchNo, @Nullable String msgId) {
    return BatchView.of(find(topic, batchNo, msgId));
  }

  BatchView retry(String topic, @Nullable String batchNo, @Nullable String msgId) {
    Reports.Batch batch = find(topic, batchNo, msgId);
    ledger(topic).commands().retryNow(head(batch).ids().msgId());
    return BatchView.of(batch);
  }

  /** Shows the message as waiting if the owner has not acted in time. The command stands. */
  MessageView skip(String topic, @Nullable String batchNo, String msgId)
      throws InterruptedException {
    Reports.Row head = head(find(topic, batchNo, msgId));
    if (!head.ids().msgId().equals(msgId)) {
      throw new ResponseStatusException(
          CONFLICT,
          "The head of the batch is "
              + Text.quote(head.ids().msgId())
              + ", and only the head can be skipped.");
    }
    ledger(topic)
        .commands()
        .bury(
            msgId,
            "Skipped by an operator"
                + (head.lastError() == null ? "" : " after: " + head.lastError()));
    Deadline deadline = Deadline.in(PATIENCE);
    Reports.Row row = row(topic, msgId);
    while (row.state() == MessageState.WAITING && !deadline.passed()) {
      Thread.sleep(50);
      row = row(topic, msgId);
    }
    if (row.state() == MessageState.HANDLED) {
      throw new ResponseStatusException(
          CONFLICT, "The message was handled before it could be skipped.");
    }
    return MessageView.of(row);
  }

  BatchView skipGap(String topic, String batchNo, long missing) {
    Reports.Batch batch = find(topic, batchNo, null);
    if (!ledger(topic)
        .gaps()
        .skip(batch.batch(), missing, Storer.numbering(runner(topic).topic()))) {
      throw new ResponseStatusException(
          CONFLICT, "The batch does not wait for the sequence number " + missing + ".");
    }
    return batch(topic, batchNo, null);
  }

  Views.DeadPage dead(String topic, int after, int limit) throws IOException, InterruptedException {
    if (limit < 1 || limit > MAX_PAGE || after < 0) {
      throw new ResponseStatusException(
          BAD_REQUEST, "limit must be from 1 to " + MAX_PAGE + ", and after must be 0 or more.");
    }
    Identity identity = running(topic).topic().identity();
    DeadLetterBrowser.Seen<Views.DeadView> seen =
        running(topic)
            .dead()
            .list(
                after, limit, copy -> Views.DeadView.of(copy, identity.idsOfDead(copy.message())));
    long end = (long) after + limit;
    return new Views.DeadPage(
        seen.items(),
        end < seen.total() ? Long.toString(end) : null,
        seen.total(),
        running(topic).dead().redriving());
  }

  /** Redrives the dead message with this msgID, or all dead messages if it is null. */
  Views.Redriven redrive(String topic, @Nullable String msgId)
      throws IOException, InterruptedException {
    Identity identity = running(topic).topic().identity();
    int moved =
        running(topic)
            .dead()
            .redrive(
                message ->
                    msgId == null
                        || identity
                            .idsOfDead(message)
                            .filter(ids -> ids.msgId().equals(msgId))
                            .isPresent());
    if (moved == 0 && msgId != null) {
      throw new ResponseStatusException(
          NOT_FOUND, "The dead queue has no message " + Text.quote(msgId) + ".");
    }
    return new Views.Redriven(moved);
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

  /** A message without a batchNo is a batch of one, found by its msgID. */
  private Reports.Batch find(String topic, @Nullable String batchNo, @Nullable String msgId) {
    String key;
    if (batchNo != null && !batchNo.isEmpty()) {
      key = Ids.batchOf(checked(Ids.BATCH_NO, batchNo));
    } else if (msgId != null) {
      key = row(topic, msgId).ids().batch();
    } else {
      throw new ResponseStatusException(
          BAD_REQUEST, "Give a batchNo, or the msgID of a message that has none.");
    }
    return ledger(topic).reports().batches(List.of(key)).stream()
        .findAny()
        .or(
            () ->
                Ids.isLone(key)
                    ? Optional.of(new Reports.Batch(key, null, 0, null, null))
                    : Optional.empty())
        .orElseThrow(
            () ->
                new ResponseStatusException(
                    NOT_FOUND, "The ledger has no batch " + Text.quote(batchNo) + "."));
  }

  private Reports.Row row(String topic, String msgId) {
    return ledger(topic)
        .reports()
        .message(checked(Ids.MSG_ID, msgId))
        .orElseThrow(
            () ->
                new ResponseStatusException(
                    NOT_FOUND, "The ledger has no message " + Text.quote(msgId) + "."));
  }

  private static String checked(String name, String id) {
    if (id.indexOf(0) >= 0 || id.codePointCount(0, id.length()) > Ids.MAX_CHARACTERS) {
      throw new ResponseStatusException(
          BAD_REQUEST,
          name + " can have " + Ids.MAX_CHARACTERS + " characters at most, and no NUL.");
    }
    return id;
  }

  /** The ledger that knows the topic's batches, which a standby's does not. */
  private Ledger ledger(String topic) {
    Optional<Leadership> leadership = running(topic).cluster().leadership();
    if (leadership.isPresent() && !leadership.get().isMine()) {
      throw new ResponseStatusException(
          CONFLICT,
          "This node is a standby. "
              + leadership
                  .get()
                  .leader()
                  .map(leader -> "Ask the leader, " + leader + ".")
                  .orElse("No node leads now."));
    }
    return running(topic).ledger();
  }

  RunningTopic running(String topic) {
    return runner(topic)
        .running()
        .orElseThrow(
            () ->
                new ResponseStatusException(
                    SERVICE_UNAVAILABLE,
                    "The topic has not started on this node. /actuator/health says why."));
  }

  private TopicRunner runner(String topic) {
    return node.topics().stream()
        .filter(runner -> runner.topic().name().equals(topic))
        .findAny()
        .orElseThrow(
            () ->
                new ResponseStatusException(
                    NOT_FOUND, "This node has no topic " + Text.quote(topic) + "."));
  }
}
