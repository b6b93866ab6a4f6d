package io.baton.operate;

import static org.springframework.http.HttpStatus.BAD_REQUEST;
import static org.springframework.http.HttpStatus.NOT_FOUND;

import io.baton.broker.DeadQueue;
import io.baton.dead.DeadLetterBrowser;
import io.baton.message.Envelope;
import io.baton.message.Identity;
import io.baton.runtime.RunningTopic;
import io.baton.support.Text;
import java.io.IOException;
import java.util.function.IntConsumer;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.springframework.web.server.ResponseStatusException;

/** What an operator can do with dead messages as such. */
final class DeadOperations {
  /**
   * Which dead messages are meant. All that is given must hold.
   *
   * @param diedOf a text that their reason contains
   */
  record Choice(@Nullable String msgId, @Nullable String deadId, @Nullable String diedOf) {
    static final Choice ALL = new Choice(null, null, null);

    Choice {
      if ("".equals(diedOf)) {
        throw new ResponseStatusException(
            BAD_REQUEST, "diedOf is empty, and would match every message.");
      }
    }

    Predicate<Envelope> test(Identity identity) {
      return message ->
          (deadId == null || deadId.equals(message.deadId()))
              && (diedOf == null || DeadQueue.reason(message).contains(diedOf))
              && (msgId == null
                  || identity
                      .idsOfDead(message)
                      .filter(ids -> ids.msgId().equals(msgId))
                      .isPresent());
    }

    String subject() {
      return Acts.subject("msgID", msgId, "deadID", deadId, "diedOf", diedOf);
    }

    int requireFound(int count) {
      if (count == 0 && (msgId != null || deadId != null)) {
        throw notDead(msgId == null ? deadId : msgId);
      }
      return count;
    }
  }

  /** Takes the chosen messages out of the dead queue, and counts them. */
  private interface Removal {
    int run(DeadLetterBrowser dead, Predicate<Envelope> chosen, IntConsumer progress)
        throws IOException, InterruptedException;
  }

  private final Lookup lookup;
  private final Acts acts;

  DeadOperations(Lookup lookup, Acts acts) {
    this.lookup = lookup;
    this.acts = acts;
  }

  static ResponseStatusException notDead(@Nullable String id) {
    return new ResponseStatusException(
        NOT_FOUND, "The dead queue has no message " + Text.quote(id) + ".");
  }

  Views.DeadPage list(String topic, int after, int limit) throws IOException, InterruptedException {
    Lookup.checkPage(limit, after >= 0);
    RunningTopic on = lookup.running(topic);
    Identity identity = on.topic().identity();
    DeadLetterBrowser.Seen<Views.DeadView> seen =
        on.dead()
            .list(
                after, limit, copy -> Views.DeadView.of(copy, identity.idsOfDead(copy.message())));
    long end = (long) after + limit;
    return new Views.DeadPage(
        seen.items(),
        end < seen.total() ? Long.toString(end) : null,
        seen.total(),
        on.dead().redriving());
  }

  Views.Redriven redrive(String topic, Choice choice, Acts.Caller caller)
      throws IOException, InterruptedException {
    return remove(
        topic, choice, caller, "redrive", DeadLetterBrowser::redrive, Views.Redriven::new);
  }

  Views.Deleted delete(String topic, Choice choice, Acts.Caller caller)
      throws IOException, InterruptedException {
    if (choice.equals(Choice.ALL)) {
      throw new ResponseStatusException(BAD_REQUEST, "Give a deadID, a msgID or diedOf.");
    }
    return remove(topic, choice, caller, "delete", DeadLetterBrowser::delete, Views.Deleted::new);
  }

  private <T> T remove(
      String topic,
      Choice choice,
      Acts.Caller caller,
      String act,
      Removal removal,
      IntFunction<T> view)
      throws IOException, InterruptedException {
    RunningTopic on = lookup.running(topic);
    return acts.run(
        topic,
        caller,
        act,
        choice.subject(),
        progress -> {
          progress.accept(0);
          int count = removal.run(on.dead(), choice.test(on.topic().identity()), progress::accept);
          return view.apply(choice.requireFound(count));
        });
  }
}
