package io.baton.operate;

import static org.springframework.http.HttpStatus.BAD_REQUEST;
import static org.springframework.http.HttpStatus.CONFLICT;
import static org.springframework.http.HttpStatus.NOT_FOUND;
import static org.springframework.http.HttpStatus.SERVICE_UNAVAILABLE;

import io.baton.cluster.Leadership;
import io.baton.ledger.Ledger;
import io.baton.ledger.Reports;
import io.baton.message.Ids;
import io.baton.runtime.Node;
import io.baton.runtime.RunningTopic;
import io.baton.runtime.TopicRunner;
import io.baton.support.Text;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.web.server.ResponseStatusException;

/** Finds what an operator has named, or refuses with the status that says why not. */
final class Lookup {
  static final int MAX_PAGE = 1000;

  private final Node node;

  Lookup(Node node) {
    this.node = node;
  }

  List<TopicRunner> all() {
    return node.topics();
  }

  static void checkPage(int limit, boolean afterIsValid) {
    if (limit < 1 || limit > MAX_PAGE || !afterIsValid) {
      throw new ResponseStatusException(
          BAD_REQUEST,
          "limit must be from 1 to " + MAX_PAGE + ", and after must be a page's next.");
    }
  }

  /** A topic whose messages the ledger alone keeps, so that a change there is the whole change. */
  RunningTopic editable(String topic) {
    RunningTopic running = running(topic);
    if (running.topic().hasLeader()) {
      throw new ResponseStatusException(
          CONFLICT, "Correcting, discarding and replaying need the strategy claim.");
    }
    if (running.ledger().roster().leases().stream().anyMatch(lease -> lease.handler() == null)) {
      throw new ResponseStatusException(
          CONFLICT,
          "A node of release 0.1 runs this topic, and could keep the old message. Upgrade it first.");
    }
    return running;
  }

  /** A message without a batchNo is a batch of one, found by its msgID. */
  Reports.Batch find(String topic, @Nullable String batchNo, @Nullable String msgId) {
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

  Reports.Row row(String topic, String msgId) {
    return ledger(topic)
        .reports()
        .message(checked(Ids.MSG_ID, msgId))
        .orElseThrow(() -> noMessage(msgId));
  }

  static ResponseStatusException noMessage(String msgId) {
    return new ResponseStatusException(
        NOT_FOUND, "The ledger has no message " + Text.quote(msgId) + ".");
  }

  static String checked(String name, String id) {
    if (id.indexOf(0) >= 0 || id.codePointCount(0, id.length()) > Ids.MAX_CHARACTERS) {
      throw new ResponseStatusException(
          BAD_REQUEST,
          name + " can have " + Ids.MAX_CHARACTERS + " characters at most, and no NUL.");
    }
    return id;
  }

  /** The ledger that knows the topic's batches, which a standby's does not. */
  Ledger ledger(String topic) {
    RunningTopic running = running(topic);
    Optional<Leadership> leadership = running.cluster().leadership();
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
    return running.ledger();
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

  TopicRunner runner(String topic) {
    return node.topics().stream()
        .filter(runner -> runner.topic().name().equals(topic))
        .findAny()
        .orElseThrow(
            () ->
                new ResponseStatusException(
                    NOT_FOUND, "This node has no topic " + Text.quote(topic) + "."));
  }
}
