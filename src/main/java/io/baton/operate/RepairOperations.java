package io.baton.operate;

import static org.springframework.http.HttpStatus.BAD_REQUEST;
import static org.springframework.http.HttpStatus.CONFLICT;
import static org.springframework.http.HttpStatus.PAYLOAD_TOO_LARGE;

import io.baton.ledger.Repairs;
import io.baton.ledger.Replay;
import io.baton.ledger.Reports;
import io.baton.ledger.model.Member;
import io.baton.ledger.model.MessageState;
import io.baton.message.Ids;
import io.baton.operate.Views.MessageView;
import io.baton.runtime.RunningTopic;
import io.baton.support.Deadline;
import io.baton.support.Text;
import java.io.IOException;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.web.server.ResponseStatusException;

/** The acts that change what a handler is going to get: correcting, discarding and replaying. */
final class RepairOperations {
  /** How long a batch's owner has to let go. It needs 200 ms, and the end of a running call. */
  private static final Duration PATIENCE = Duration.ofSeconds(5);

  /** A hold is renewed well within this time, and so outlasts a node that dies only briefly. */
  private static final Duration HOLD = Duration.ofSeconds(3);

  private static final int BROKERS_USUAL_LIMIT = 16 << 20;

  private final Lookup lookup;
  private final Acts acts;
  private final MessageOperations messages;

  /** The topics with a replay on this node. A second could mix a batch's order with the first's. */
  private final Set<String> replaying = ConcurrentHashMap.newKeySet();

  RepairOperations(Lookup lookup, Acts acts, MessageOperations messages) {
    this.lookup = lookup;
    this.acts = acts;
    this.messages = messages;
  }

  MessageView correct(String topic, MessageOperations.Name name, byte[] body, Acts.Caller caller)
      throws IOException, InterruptedException {
    String subject =
        Acts.subject("msgID", name.msgId(), "deadID", name.deadId(), "bytes", body.length);
    return acts.run(
        topic,
        caller,
        "correct",
        subject,
        progress -> {
          RunningTopic on = lookup.editable(topic);
          long most = on.ledger().arrivals().maxBodyBytes();
          if (body.length > most) {
            throw new ResponseStatusException(
                PAYLOAD_TOO_LARGE,
                "The database takes " + most + " bytes. Raise its max_allowed_packet.");
          }
          MessageView message = messages.message(topic, name);
          String deadId = message.deadID();
          if (deadId == null) {
            correctWaiting(on, new Ids(message.msgID(), message.batchNo()), body);
            return messages.message(topic, name);
          }
          if (name.msgId() != null && on.dead().withMsgId(message.msgID(), 2).size() > 1) {
            throw new ResponseStatusException(
                CONFLICT, "Several dead messages have this msgID. Give a deadID.");
          }
          if (body.length
              > Math.max(BROKERS_USUAL_LIMIT, messages.content(topic, name, false).bytes())) {
            throw new ResponseStatusException(
                PAYLOAD_TOO_LARGE,
                "A dead message can grow to 16 MiB at most, since a broker may take no more.");
          }
          if (!on.dead().correct(deadId, body)) {
            throw DeadOperations.notDead(deadId);
          }
          return message;
        });
  }

  private static void correctWaiting(RunningTopic on, Ids ids, byte[] body)
      throws InterruptedException {
    Repairs repairs = on.ledger().repairs();
    Repairs.Corrected found;
    try {
      found = onceFree(repairs, ids.batch(), () -> repairs.correct(ids.batch(), ids.msgId(), body));
    } finally {
      repairs.endHold(ids.batch());
    }
    if (found != Repairs.Corrected.DONE) {
      throw new ResponseStatusException(
          CONFLICT,
          found == Repairs.Corrected.DYING
              ? "The message is on its way to the dead queue. Correct it there."
              : "The message is finished, and has not been corrected.");
    }
  }

  Views.Discarded discard(
      String topic, @Nullable String batchNo, String through, Acts.Caller caller)
      throws IOException, InterruptedException {
    return acts.run(
        topic,
        caller,
        "discard",
        Acts.subject("batchNo", batchNo, "through", through),
        progress -> {
          RunningTopic on = lookup.editable(topic);
          Reports.Row last = lookup.row(topic, through);
          String batch = last.ids().batch();
          if (!lookup.find(topic, batchNo, through).batch().equals(batch)
              || last.state() != MessageState.WAITING) {
            throw new ResponseStatusException(
                CONFLICT,
                "The message "
                    + Text.quote(through)
                    + " does not wait at a position of this batch.");
          }
          Repairs repairs = on.ledger().repairs();
          Member self = new Member(0, on.self().id(), on.self().ip());
          long done = 0;
          try {
            for (int step = -1; step != 0; done += step) {
              progress.accept(done);
              step =
                  onceFree(repairs, batch, () -> repairs.discardStep(batch, last.position(), self));
            }
          } finally {
            repairs.endHold(batch);
          }
          if (done == 0) {
            throw new ResponseStatusException(
                CONFLICT, "The messages were finished before they could be discarded.");
          }
          return new Views.Discarded(done);
        });
  }

  private static <T> T onceFree(Repairs repairs, String batch, Supplier<Optional<T>> change)
      throws InterruptedException {
    for (Deadline deadline = Deadline.in(PATIENCE); !deadline.passed(); Thread.sleep(50)) {
      repairs.hold(batch, HOLD);
      Optional<T> result = change.get();
      if (result.isPresent()) {
        return result.get();
      }
    }
    throw new ResponseStatusException(
        CONFLICT,
        "The batch's owner has not let go within 5 s, as when a call or another repair is running. Try again, or pause the topic first.");
  }

  Views.Replayed replay(
      String topic,
      Instant since,
      @Nullable Instant until,
      @Nullable String batchNo,
      Acts.Caller caller)
      throws IOException, InterruptedException {
    return acts.run(
        topic,
        caller,
        "replay",
        Acts.subject("since", since, "until", until, "batchNo", batchNo),
        progress -> {
          RunningTopic on = lookup.editable(topic);
          if (on.topic().settings().archive() == null) {
            throw new ResponseStatusException(
                CONFLICT, "The topic has no archive. Set " + on.topic().setting("archive") + ".");
          }
          if (until != null && until.isBefore(since)) {
            throw new ResponseStatusException(BAD_REQUEST, "until is before since.");
          }
          String batch = batchNo == null ? null : lookup.find(topic, batchNo, null).batch();
          Replay replay = on.ledger().replay(since, until, batch);
          if (!replaying.add(topic)) {
            throw new ResponseStatusException(
                CONFLICT, "Another replay is running. Wait for its end.");
          }
          try {
            do {
              progress.accept(replay.replayed());
            } while (replay.step());
          } finally {
            replaying.remove(topic);
          }
          return new Views.Replayed(replay.replayed(), replay.passedOver());
        });
  }

  /** A time as a parameter gives it. */
  static Instant time(String name, String text) {
    try {
      Instant time = OffsetDateTime.parse(text.replace(' ', '+')).toInstant(); // An unescaped '+'.
      return Instant.ofEpochMilli(time.toEpochMilli());
    } catch (DateTimeException | ArithmeticException e) {
      throw new ResponseStatusException(
          BAD_REQUEST, name + " must be a time such as 2026-01-31T09:30:00Z.");
    }
  }
}
