package io.baton.operate;

import io.baton.ledger.Census;
import io.baton.ledger.Database;
import io.baton.operate.Views.TopicView;
import io.baton.runtime.Node;
import io.baton.runtime.RunningTopic;
import io.baton.runtime.TopicHealth;
import io.baton.runtime.TopicRunner;
import io.baton.support.Deadline;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;

/** Each topic's gauges and counters, for /actuator/prometheus. */
final class Meters implements MeterBinder {

  /** The sources are kept here, since a registry holds a counter's source only weakly. */
  private final List<Source> sources = new CopyOnWriteArrayList<>();

  private final Node node;

  /** Counts are reused for this long, so that one scrape asks the ledger only once. */
  private final Duration reuse;

  private final Census census;

  Meters(Node node, Database database) {
    this.node = node;
    reuse = Duration.ofMillis(Math.max(250, 5L * node.topics().size()));
    census = database.census(reuse);
  }

  @Override
  public void bindTo(MeterRegistry registry) {
    for (TopicRunner runner : node.topics()) {
      Source source = new Source(runner, registry);
      sources.add(source);
      source.gauge(
          "waiting", "Unfinished messages in the ledger", () -> source.read(TopicView::waiting));
      source.gauge("parked", "Parked batches", () -> source.read(TopicView::parked));
      source.gauge(
          "oldest.waiting.seconds",
          "The age of the oldest unfinished message",
          () -> source.read(TopicView::oldestWaitingSeconds));
      source.gauge(
          "paused",
          "1 while an operator has paused the topic",
          () -> source.read(view -> view.paused() ? 1 : 0));
      source.gauge(
          "consuming",
          "1 if any node consumes the intake, as far as this node knows",
          () -> runner.running().filter(topic -> topic.health().isConsumed()).isPresent() ? 1 : 0);
      source.gauge(
          "ready",
          "1 if this node could take the topic's work",
          () -> runner.whyNotReady().isEmpty() ? 1 : 0);
      source.gauge(
          "handler.up",
          "0 while this node's calls show an outage of the handler's service",
          () ->
              runner.running().filter(topic -> topic.health().isHandlerDown()).isPresent() ? 0 : 1);
      source.gauge(
          "batches",
          "The batches that this node owns",
          () -> runner.running().map(topic -> topic.cluster().batches()).orElse(0));
      source.gauge(
          "problems",
          "How many reasons there are why the topic's work is held up",
          () -> runner.problems().size());
      source.gauge(
          "queued", "Messages that wait in the intake", () -> depth(runner, TopicHealth::queued));
      source.gauge(
          "in.dead.queue",
          "Messages in the dead queue",
          () -> depth(runner, TopicHealth::inDeadQueue));
      source.counter("handled", "Messages that were handled", TopicView::handled);
      source.counter(
          "dead", "Messages that were moved from the ledger to the dead queue", TopicView::dead);
      source.counter(
          "duplicates", "Messages that were dropped as duplicates", TopicView::duplicates);
      source.counter("conflicts", "Duplicates with another body or batch", TopicView::conflicts);
      source.counter(
          "unbatched",
          "Messages without the batchNo that the settings look for",
          TopicView::unbatched);
      source.counter(
          "filtered", "Messages that the filter or a hook turned down", TopicView::filtered);
      source.counter(
          "mixed.priorities",
          "Deliveries that the broker ranks apart from the one before",
          TopicView::mixedPriorities);
    }
  }

  private static double depth(TopicRunner runner, Function<TopicHealth, @Nullable Long> queue) {
    return runner
        .running()
        .map(RunningTopic::health)
        .map(queue)
        .map(Long::doubleValue)
        .orElse(Double.NaN);
  }

  private final class Source {
    private final TopicRunner runner;
    private final MeterRegistry registry;
    private @Nullable TopicView view;
    private Deadline stale = Deadline.now();

    Source(TopicRunner runner, MeterRegistry registry) {
      this.runner = runner;
      this.registry = registry;
    }

    void gauge(String name, String description, Supplier<Number> value) {
      Gauge.builder("baton." + name, value)
          .description(description)
          .tag("topic", runner.topic().name())
          .register(registry);
    }

    void counter(String name, String description, ToDoubleFunction<TopicView> value) {
      FunctionCounter.builder("baton." + name, this, source -> source.read(value))
          .description(description)
          .tag("topic", runner.topic().name())
          .register(registry);
    }

    /** NaN while the ledger cannot be asked. A node that knows so does not make the scrape wait. */
    synchronized double read(ToDoubleFunction<TopicView> value) {
      if (stale.passed()) {
        try {
          view =
              runner
                  .running()
                  .filter(topic -> topic.ledger().outage().cause().isEmpty())
                  .map(this::view)
                  .orElse(null);
        } catch (DataAccessException e) {
          view = null;
        }
        stale = Deadline.in(reuse);
      }
      return view == null ? Double.NaN : value.applyAsDouble(view);
    }

    private TopicView view(RunningTopic topic) {
      Census.Entry state = census.of(topic.ledger());
      return TopicView.of(topic, state.counts(), state.paused(), List.of(), List.of());
    }
  }
}
