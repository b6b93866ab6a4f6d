package io.baton.call;

import io.baton.config.Topic;
import io.baton.ledger.Ledger;
import io.baton.route.Hook;
import io.baton.route.TopicRoutes;
import io.baton.support.MemoryBudget;
import io.baton.support.Scheduler;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.PlatformTransactionManager;

/**
 * Makes each topic's handler from what all topics of a node share.
 *
 * @param tracing null if calls are not traced
 * @param roundTime a transaction begins no call after this time
 */
public record HandlerFactory(
    CallGate gate,
    Scheduler scheduler,
    PlatformTransactionManager transactions,
    MeterRegistry meters,
    @Nullable Tracing tracing,
    Duration roundTime) {
  /** By this time, a transaction's commit costs little beside its calls. */
  public static final Duration ROUND_TIME = Duration.ofMillis(250);

  /** The handler's pool has yet to be started. */
  public Handler create(TopicRoutes routes, Ledger ledger, MemoryBudget memory) {
    Topic topic = routes.topic();
    Hook hook = routes.hook(topic.settings().hooks().afterExhausted());
    return new Handler(
        routes,
        new HandlerPool(topic, memory, gate, scheduler),
        CallTimes.of(topic, meters),
        topic.settings().transactional()
            ? new HandlerTransaction(transactions, ledger, topic)
            : null,
        hook == null ? null : new ExhaustedHook(topic, hook, scheduler),
        tracing == null ? () -> RoundTrace.OFF : tracing.of(ledger),
        roundTime);
  }
}
