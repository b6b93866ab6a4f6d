package io.baton.operate;

import static org.springframework.http.HttpStatus.BAD_REQUEST;
import static org.springframework.http.HttpStatus.CONFLICT;
import static org.springframework.http.HttpStatus.NOT_FOUND;

import io.baton.ledger.Contents;
import io.baton.ledger.DeadCopies;
import io.baton.ledger.Reports;
import io.baton.ledger.model.MessageState;
import io.baton.message.Ids;
import io.baton.operate.Views.MessageView;
import io.baton.operate.Views.Page;
import io.baton.runtime.RunningTopic;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.web.server.ResponseStatusException;

/** Shows a message or a batch's messages, wherever they are. */
final class MessageOperations {
  /** A page of early messages has a cursor that begins with this. */
  private static final String EARLY = "early:";

  /** How an operator names a message: by one of the two. */
  record Name(@Nullable String msgId, @Nullable String deadId) {
    Name {
      if ((msgId == null) == (deadId == null)) {
        throw new ResponseStatusException(BAD_REQUEST, "Give a msgID or a deadID, and not both.");
      }
      Lookup.checked(msgId == null ? "deadID" : Ids.MSG_ID, Objects.toString(msgId, deadId));
    }
  }

  private final Lookup lookup;

  MessageOperations(Lookup lookup) {
    this.lookup = lookup;
  }

  /** A message that was refused on arrival has no row, and is found among the dead. */
  MessageView message(String topic, Name name) {
    Optional<Reports.Row> row =
        Optional.ofNullable(name.msgId()).flatMap(id -> lookup.ledger(topic).reports().message(id));
    if (row.isPresent() && row.get().state() != MessageState.DEAD) {
      return MessageView.of(row.get());
    }
    Optional<DeadCopies.Look> dead = dead(topic, name, false);
    if (row.isPresent()) {
      return MessageView.of(
          row.get(), dead.map(look -> look.copy().message().deadId()).orElse(null));
    }
    DeadCopies.Look look = dead.orElseThrow(() -> unknown(name));
    return MessageView.of(
        look, lookup.running(topic).topic().identity().idsOfDead(look.copy().message()));
  }

  private Optional<DeadCopies.Look> dead(String topic, Name name, boolean withBody) {
    RunningTopic on = lookup.running(topic);
    String msgId = name.msgId();
    return (msgId == null
            ? Stream.ofNullable(name.deadId())
            : on.dead().withMsgId(msgId, 1).stream())
        .findAny()
        .flatMap(deadId -> on.ledger().deadCopies().look(deadId, withBody));
  }

  private static ResponseStatusException unknown(Name name) {
    return name.msgId() == null
        ? DeadOperations.notDead(name.deadId())
        : Lookup.noMessage(name.msgId());
  }

  /**
   * Of a dead message, the dead queue's copy goes before the archive's, since it may be corrected.
   */
  Contents.Content content(String topic, Name name, boolean withBody) {
    String msgId = name.msgId();
    Optional<MessageState> state =
        Optional.ofNullable(msgId)
            .flatMap(id -> lookup.ledger(topic).reports().message(id))
            .map(Reports.Row::state);
    Supplier<Optional<Contents.Content>> stored =
        () ->
            Optional.ofNullable(msgId)
                .flatMap(id -> lookup.ledger(topic).contents().of(id, withBody));
    Supplier<Optional<Contents.Content>> dead =
        () -> dead(topic, name, withBody).map(look -> contentOf(look.copy(), withBody));
    return (state.filter(known -> known != MessageState.DEAD).isPresent()
            ? stored.get()
            : dead.get().or(stored))
        .orElseThrow(
            () ->
                state.isEmpty()
                    ? unknown(name)
                    : new ResponseStatusException(
                        NOT_FOUND,
                        "The message is finished, and its body is gone. To keep bodies, set "
                            + lookup.running(topic).topic().setting("archive")
                            + "."));
  }

  private static Contents.Content contentOf(DeadCopies.Copy copy, boolean withBody) {
    if (withBody && !copy.isWhole()) {
      throw new ResponseStatusException(
          CONFLICT, "The body is too large for the ledger. Only the dead queue has it.");
    }
    return new Contents.Content(MessageState.DEAD, copy.message(), copy.bytes());
  }

  /** The archived and waiting messages by position, and then the early ones by number. */
  Page<MessageView> ofBatch(
      String topic, @Nullable String batchNo, @Nullable String msgId, String after, int limit) {
    Lookup.checkPage(limit, after.matches("|[0-9]{1,18}|" + EARLY + "-?[0-9]{1,18}"));
    String batch = lookup.find(topic, batchNo, msgId).batch();
    Contents contents = lookup.ledger(topic).contents();
    List<Reports.Row> rows = new ArrayList<>();
    long afterNumber = Long.MIN_VALUE;
    if (after.startsWith(EARLY)) {
      afterNumber = Long.parseLong(after.substring(EARLY.length()));
    } else {
      rows.addAll(contents.ofBatch(batch, after.isEmpty() ? 0 : Long.parseLong(after), limit + 1));
    }
    if (rows.size() <= limit) {
      rows.addAll(contents.early(batch, afterNumber, limit + 1 - rows.size()));
    }
    return Page.of(
        rows,
        limit,
        row -> (row.state() == MessageState.EARLY ? EARLY : "") + row.position(),
        MessageView::of);
  }
}
