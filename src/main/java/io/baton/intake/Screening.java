package io.baton.intake;

import static java.util.Objects.requireNonNull;

import io.baton.config.Topic;
import io.baton.config.TopicSettings;
import io.baton.message.Envelope;
import io.baton.message.Identity;
import io.baton.message.Ids;
import io.baton.message.Marks;
import io.baton.message.Unreadable;
import io.baton.route.Hook;
import io.baton.route.MessageFilter;
import io.baton.route.TopicRoutes;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.camel.CamelContext;
import org.apache.camel.Exchange;
import org.apache.camel.Message;
import org.apache.camel.support.DefaultExchange;
import org.jspecify.annotations.Nullable;

/**
 * Decides which messages a delivery holds, and which of them go on with what ids. It needs no
 * server, so the storer, the publish route and the command explain all get the same answer. The
 * order is: the hook before-identify, the split, the intake route with the ids and the filter, and
 * the hook before-store.
 */
public final class Screening {
  /** Runs a step for a candidate that is still in play, and refuses it if the step fails. */
  interface Runner {
    void run(Candidate candidate, boolean usersCode, Step step) throws InterruptedException;
  }

  /** Something that is done to a candidate. */
  interface Step {
    void on(Candidate candidate) throws Exception;
  }

  /**
   * What would become of one message.
   *
   * @param text its ids, or why it would not be stored
   * @param ids null unless it would be stored, as the message is
   */
  public record Forecast(Fate fate, String text, @Nullable Ids ids, @Nullable Envelope message) {
    Forecast(Fate fate, String text) {
      this(fate, text, null, null);
    }
  }

  /** Where a message would end. */
  public enum Fate {
    STORED,
    FILTERED,
    REFUSED
  }

  private final Topic topic;
  private final Identity identity;
  private final CamelContext camel;
  private final @Nullable MessageFilter filter;
  private final @Nullable Hook beforeIdentify;
  private final @Nullable Hook beforeStore;

  public Screening(TopicRoutes routes) {
    topic = routes.topic();
    identity = topic.identity();
    camel = routes.camel();
    filter = routes.filter();
    beforeIdentify = routes.hook(topic.settings().hooks().beforeIdentify());
    beforeStore = routes.hook(topic.settings().hooks().beforeStore());
  }

  Identity identity() {
    return identity;
  }

  boolean hasHooks() {
    return beforeIdentify != null || beforeStore != null;
  }

  /** Takes a delivery that has its {@link Marks} as far as the ingress route. */
  List<Candidate> screen(Envelope delivery, Runner runner, boolean routeIsEdited, Step intakeRoute)
      throws InterruptedException {
    List<Candidate> candidates = unpack(Candidate.of(delivery, delivery), runner);
    for (Candidate candidate : candidates) {
      runner.run(candidate, routeIsEdited, intakeRoute);
      if (beforeStore != null && candidate.storedIds == null) {
        runner.run(candidate, true, one -> runBeforeStore(requireNonNull(beforeStore), one));
      }
    }
    return candidates;
  }

  private List<Candidate> unpack(Candidate delivery, Runner runner) throws InterruptedException {
    if (Marks.isSingle(delivery.original)) {
      return List.of(delivery);
    }
    AtomicReference<Candidate> hooked = new AtomicReference<>(delivery);
    if (beforeIdentify != null) {
      runner.run(
          delivery,
          true,
          one -> hooked.set(runBeforeIdentify(requireNonNull(beforeIdentify), one)));
    }
    Candidate whole = delivery.isInPlay() ? requireNonNull(hooked.get()) : delivery;
    List<Candidate> elements = new ArrayList<>(List.of(whole));
    if (topic.settings().split() != null) {
      runner.run(whole, false, one -> split(one, elements));
    }
    return elements;
  }

  private Candidate runBeforeIdentify(Hook hook, Candidate delivery) throws Exception {
    Exchange exchange = hook.newExchange();
    delivery.headers.showOn(exchange);
    if (!hook.run(exchange)) {
      delivery.filteredBy = topic.setting("hooks.before-identify");
      return delivery;
    }
    return Candidate.of(delivery.original, delivery.headers.readWithIds(exchange.getMessage()));
  }

  /** A filter that is written for an element's body or ids cannot judge the whole delivery. */
  private void split(Candidate whole, List<Candidate> into) {
    try {
      List<Envelope> elements = identity.split(whole.envelope);
      if (elements.size() != 1 || Marks.isSingle(elements.get(0))) {
        into.clear();
        elements.forEach(element -> into.add(Candidate.of(element, element)));
      }
    } catch (Unreadable e) {
      if (filter == null
          || filter.readsBody()
          || filter.readsIds()
          || passesFilter(whole, shown(whole), whole.envelope)) {
        throw e;
      }
    }
  }

  private Exchange shown(Candidate candidate) {
    Exchange exchange = new DefaultExchange(camel);
    candidate.headers.showOn(exchange);
    return exchange;
  }

  /**
   * Sets the ids on the exchange, or stops it if the filter turns the message down. Such a message
   * need not have any, unless the filter looks at them.
   */
  void identify(Candidate candidate, Exchange exchange) {
    Envelope message = candidate.headers.readWithIds(exchange.getMessage());
    try {
      identity.setOn(exchange.getMessage(), identity.of(message));
    } catch (Unreadable e) {
      if (filter == null || filter.readsIds() || passesFilter(candidate, exchange, message)) {
        throw e;
      }
      return;
    }
    passesFilter(candidate, exchange, message);
  }

  private boolean passesFilter(Candidate candidate, Exchange exchange, Envelope message) {
    if (filter == null || candidate.storedIds != null || filter.accepts(exchange, message)) {
      return true;
    }
    candidate.filteredBy = topic.setting("filter");
    exchange.setRouteStop(true);
    return false;
  }

  private void runBeforeStore(Hook hook, Candidate candidate) throws Exception {
    List<Message> kept = new ArrayList<>();
    for (Message message : candidate.accepted()) {
      Exchange exchange = hook.newExchange();
      exchange.setIn(message);
      candidate.headers.showProducersOn(exchange);
      if (hook.run(exchange)) {
        kept.add(exchange.getMessage());
      } else {
        candidate.filteredBy = topic.setting("hooks.before-store");
      }
    }
    candidate.keepOnly(kept);
  }

  /** Whether the topic's settings send a message with these ids to the dead queue. */
  boolean refusesAsUnbatched(Candidate candidate, Ids ids) {
    return ids.batchNo() == null
        && candidate.storedIds == null
        && topic.settings().onMissingBatch() == TopicSettings.OnMissingBatch.DEAD_LETTER;
  }

  /**
   * Screens a delivery on this thread, with the built-in intake route's steps, and stores nothing.
   */
  public List<Forecast> forecast(Envelope delivery) throws InterruptedException {
    Runner here =
        (candidate, usersCode, step) -> {
          try {
            if (candidate.isInPlay()) {
              step.on(candidate);
            }
          } catch (Exception e) {
            candidate.refuse(e);
          }
        };
    Step builtIn =
        candidate -> {
          Exchange exchange = shown(candidate);
          identify(candidate, exchange);
          if (candidate.isInPlay()) {
            candidate.accept(exchange.getMessage());
          }
        };
    return screen(delivery, here, false, builtIn).stream().map(this::forecast).toList();
  }

  private Forecast forecast(Candidate candidate) {
    if (candidate.reason != null) {
      return new Forecast(Fate.REFUSED, candidate.reason);
    }
    if (candidate.filteredBy != null) {
      return new Forecast(Fate.FILTERED, candidate.filteredBy + " turns it down");
    }
    try {
      Ids ids = candidate.ids(candidate.accepted().get(0));
      if (refusesAsUnbatched(candidate, ids)) {
        throw identity.missingBatchNo();
      }
      Envelope message = Marks.forLedger(candidate.headers.read(candidate.accepted().get(0)));
      return new Forecast(Fate.STORED, ids.toString(), ids, message);
    } catch (Unreadable e) {
      return new Forecast(Fate.REFUSED, String.valueOf(e.getMessage()));
    }
  }
}
