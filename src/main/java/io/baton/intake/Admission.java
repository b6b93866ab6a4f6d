package io.baton.intake;

import io.baton.config.Topic;
import io.baton.config.TopicSettings;
import io.baton.ledger.Arrivals;
import io.baton.ledger.model.Payload;
import io.baton.message.Envelope;
import io.baton.message.Ids;
import io.baton.message.Marks;
import io.baton.message.NotBefore;
import io.baton.message.Unreadable;
import io.baton.support.Text;
import io.baton.support.Throttle;
import org.apache.camel.Message;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What a topic's settings say about a message that the ingress route wants to store. */
final class Admission {
  private static final Logger LOG = LoggerFactory.getLogger(Admission.class);

  private final Topic topic;
  private final Screening screening;
  private final Throttle unbatchedLog = new Throttle();

  Admission(Topic topic, Screening screening) {
    this.topic = topic;
    this.screening = screening;
  }

  boolean keepsConflicts() {
    return topic.settings().onConflict() == TopicSettings.OnConflict.DEAD_LETTER;
  }

  /** Logs a conflict that is dropped, or else throws its reason. */
  void conflict(Ids ids) {
    if (keepsConflicts()) {
      throw new Unreadable(
          "The msgID "
              + Text.quote(ids.msgId())
              + " came before with another body or batch. If both messages are real, correct "
              + topic.setting("msg-id")
              + " and redrive this one");
    }
    LOG.warn(
        "Dropped a conflict: this msgID came before with another body or batch. topic={} {}",
        topic.name(),
        ids);
  }

  /** Whether the message lacks a batchNo that the settings expect. */
  boolean isUnbatched(Candidate candidate, Ids ids) {
    return screening.refusesAsUnbatched(candidate, ids)
        || (ids.batchNo() == null
            && candidate.storedIds == null
            && topic.settings().batchNo() != null);
  }

  /** Logs such a message now and then, or else throws its reason. */
  void unbatched(Candidate candidate, Ids ids) {
    if (screening.refusesAsUnbatched(candidate, ids)) {
      throw screening.identity().missingBatchNo();
    }
    if (unbatchedLog.allows()) {
      LOG.warn(
          "{} finds nothing in a message, which is therefore handled in no order. The count unbatched has all such messages. topic={} {}",
          topic.setting("batch-no"),
          topic.name(),
          ids);
    }
  }

  /**
   * The message as the ledger takes it.
   *
   * @throws Unreadable if a step has left a number or a time that cannot be read
   */
  Arrivals.Arrival arrival(
      Candidate candidate, Message message, Envelope envelope, boolean replacesDead) {
    if (topic.settings().notBefore() != null) {
      NotBefore.of(envelope, topic.setting("not-before"));
    }
    Ids ids = candidate.ids(message);
    Long number =
        replacesDead && candidate.storedIds != null
            ? null
            : screening.identity().numberOf(message, ids);
    return new Arrivals.Arrival(ids, Payload.of(Marks.forLedger(envelope)), replacesDead, number);
  }
}
