package io.baton.operate;

import static org.springframework.http.HttpStatus.BAD_REQUEST;
import static org.springframework.http.HttpStatus.CONFLICT;
import static org.springframework.http.HttpStatus.NOT_FOUND;
import static org.springframework.http.HttpStatus.PAYLOAD_TOO_LARGE;
import static org.springframework.http.HttpStatus.SERVICE_UNAVAILABLE;
import io.baton.cluster.Leadership;
import io.baton.dead.DeadLetterBrowser;
import io.baton.ledger.Audit;
import io.baton.ledger.Contents;
import io.baton.ledger.DeadCopies;
import io.baton.ledger.Ledger;
import io.baton.ledger.Repairs;
import io.baton.ledger.Replay;
import io.baton.ledger.Reports;
import io.baton.ledger.model.Member;
import io.baton.ledger.model.MessageState;
import io.baton.broker.DeadQueue;
import io.baton.broker.DeadQueueLock;
import io.baton.message.Envelope;
import io.baton.message.Identity;
import io.baton.message.Ids;
import io.baton.operate.Views.MessageView;
import io.baton.operate.Views.Page;
import io.baton.runtime.Node;
import io.baton.runtime.RunningTopic;
import io.baton.runtime.TopicRunner;
import io.baton.support.Deadline;
import io.baton.support.Text;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import jakarta.servlet.http.HttpServletRequest;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.ProblemDetail;
import org.springframework.http.ResponseEntity;
import org.springframework.core.io.ByteArrayResource;
import org.springframework.core.io.Resource;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.ModelAttribute;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RequestAttribute;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.context.request.WebRequest;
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
      return MessageView.of(row.get(), dead.map(look -> look.copy().message().deadId()).orElse(null));
    }
    DeadCopies.Look look = dead.orElseThrow(() -> unknown(name));
    return MessageView.of(look, lookup.running(topic).topic().identity().idsOfDead(look.copy().message()));
  }

  private Optional<DeadCopies.Look> dead(String topic, Name name, boolean withBody) {
    RunningTopic on = lookup.running(topic);
    String msgId = name.msgId();
    return (msgId == null ? Stream.ofNullable(name.deadId()) : on.dead().withMsgId(msgId, 1).stream())
        .findAny()
        .flatMap(deadId -> on.ledger().deadCopies().look(deadId, withBody));
  }

  private static ResponseStatusException unknown(Name name) {
    return name.msgId() == null
        ? DeadOperations.notDead(name.deadId())
        : new ResponseStatusException(NOT_FOUND, "The ledger has no message " + Text.quote(name.msgId()) + ".");
  }

  /** Of a dead message, the dead queue's copy goes before the archive's, since it may be corrected. */
  Contents.Content content(String topic, Name name, boolean withBody) {
    String msgId = name.msgId();
    Optional<MessageState> state =
        Optional.ofNullable(msgId).flatMap(id -> lookup.ledger(topic).reports().message(id)).map(Reports.Row::state);
    Supplier<Optional<Contents.Content>> stored =
        () -> Optional.ofNullable(msgId).flatMap(id -> lookup.ledger(topic).contents().of(id, withBody));
    Supplier<Optional<Contents.Content>> dead =
        () -> dead(topic, name, withBody).map(look -> contentOf(look.copy(), withBody));
    return (state.filter(known -> known != MessageState.DEAD).isPresent() ? stored.get() : dead.get().or(stored))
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
  Page<MessageView> ofBatch(String topic, @Nullable String batchNo, @Nullable String msgId, String after, int limit) {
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
    return Page.of(rows, limit, row -> (row.state() == MessageState.EARLY ? EARLY : "") + row.position(), MessageView::of);
  }
}
