package io.baton.operate;

import static org.springframework.http.HttpStatus.BAD_REQUEST;

import io.baton.ledger.Audit;
import io.baton.operate.Views.Page;
import io.baton.runtime.RunningTopic;
import io.baton.support.Text;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;
import org.springframework.web.server.ResponseStatusException;

/** Runs operators' acts, records each in the log and the audit, and tells how far it has come. */
final class Acts {
  private static final Logger LOG = LoggerFactory.getLogger(Acts.class);
  private static final int MAX_TEXT = 1000;

  /**
   * Who asks, and why.
   *
   * @param who a token's name, or the way by which a caller without one has come
   */
  record Caller(String who, @Nullable String reason) {}

  /** An act's work. A long one tells how many messages or batches it has dealt with. */
  interface Work<T> {
    T run(LongConsumer progress) throws IOException, InterruptedException;
  }

  private record Running(String topic, String act, AtomicLong done) {}

  private final Lookup lookup;
  private final Set<Running> running = ConcurrentHashMap.newKeySet();

  Acts(Lookup lookup) {
    this.lookup = lookup;
  }

  /** The names and values of those parameters that are given, as the subject of an act. */
  static String subject(@Nullable Object... namesAndValues) {
    List<String> given = new ArrayList<>();
    for (int i = 0; i < namesAndValues.length; i += 2) {
      Object value = namesAndValues[i + 1];
      if (value != null) {
        given.add(namesAndValues[i] + "=" + Text.quote(value.toString()));
      }
    }
    return String.join(" ", given);
  }

  <T> T run(String topic, Caller caller, String act, String subject, Work<T> work)
      throws IOException, InterruptedException {
    RunningTopic on = lookup.running(topic);
    String reason = caller.reason();
    if (reason != null && (reason.length() > MAX_TEXT || reason.indexOf(0) >= 0)) {
      throw new ResponseStatusException(
          BAD_REQUEST, "reason can have " + MAX_TEXT + " characters at most, and no NUL.");
    }
    LOG.info(
        "An operator's act: {} {} topic={} who={} reason={}",
        act,
        subject,
        topic,
        caller.who(),
        Text.quote(reason));
    Audit.Act entry = new Audit.Act(caller.who(), act, cut(subject), reason, on.self().id());
    Optional<String> id = tryLedger(on, () -> on.ledger().audit().begin(entry));
    Running progress = new Running(topic, act, new AtomicLong(-1));
    running.add(progress);
    String result = "broke off";
    try {
      T answer = work.run(progress.done()::set);
      result = answer instanceof Views.Result told ? told.result() : "done";
      return answer;
    } catch (ResponseStatusException e) {
      result = "refused: " + e.getReason();
      throw e;
    } catch (IOException | RuntimeException e) {
      long done = progress.done().get();
      result = "failed" + (done > 0 ? " after " + done : "") + ": " + Text.cause(e);
      throw e;
    } finally {
      running.remove(progress);
      String ended = cut(result);
      id.ifPresent(
          begun ->
              tryLedger(
                  on,
                  () -> {
                    on.ledger().audit().end(begun, ended);
                    return begun;
                  }));
    }
  }

  private static String cut(String text) {
    return text.substring(0, Math.min(text.length(), 2 * MAX_TEXT)).replace('\0', ' ');
  }

  /** Some acts need no database, and must work while it is away. The log has them then. */
  private static Optional<String> tryLedger(RunningTopic on, Supplier<String> write) {
    try {
      return on.ledger().outage().cause().isPresent() ? Optional.empty() : Optional.of(write.get());
    } catch (DataAccessException e) {
      LOG.warn(
          "The audit misses an act. topic={} error={}",
          on.topic().name(),
          Text.quote(Text.cause(e)));
      return Optional.empty();
    }
  }

  /** The long acts that run on this node. */
  List<Views.Progress> progress(String topic) {
    return running.stream()
        .filter(act -> act.topic().equals(topic) && act.done().get() >= 0)
        .map(act -> new Views.Progress(act.act(), act.done().get()))
        .toList();
  }

  Page<Views.ActView> audit(String topic, String after, int limit) {
    Lookup.checkPage(limit, after.matches("[0-9a-f-]{0,36}"));
    List<Audit.Entry> entries = lookup.running(topic).ledger().audit().page(after, limit + 1);
    return Page.of(entries, limit, Audit.Entry::id, Views.ActView::of);
  }
}
