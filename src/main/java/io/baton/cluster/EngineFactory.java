package io.baton.cluster;

import io.baton.call.Handler;
import io.baton.call.HandlerHealth;
import io.baton.call.HandlerPool;
import io.baton.config.Topic;
import io.baton.dead.DeadLetters;
import io.baton.lane.Tenure;
import io.baton.ledger.Ledger;
import io.baton.support.Durations;
import io.baton.support.MemoryBudget;
import io.baton.support.Scheduler;
import java.time.Duration;

/** Makes a topic's engine anew for each tenure. */
public final class EngineFactory {
  /** Keeping an idle lane this long spares a busy batch a new claim for each message. */
  private static final Duration LINGER = Duration.ofMinutes(1);

  final Handler handler;
  final Ledger ledger;
  final DeadLetters dead;
  final MemoryBudget memory;
  final Scheduler scheduler;

  /** How long an idle batch keeps its lane and its claim, which holds up its purge. */
  final Duration linger;

  public EngineFactory(
      Handler handler,
      Ledger ledger,
      DeadLetters dead,
      MemoryBudget memory,
      Duration retention,
      Scheduler scheduler) {
    this.handler = handler;
    this.ledger = ledger;
    this.dead = dead;
    this.memory = memory;
    this.scheduler = scheduler;
    linger = Durations.min(LINGER, retention.dividedBy(2));
  }

  public Engine start(Tenure tenure) {
    Engine engine = new Engine(this, tenure);
    engine.start();
    return engine;
  }

  public Topic topic() {
    return handler.topic();
  }

  public HandlerHealth health() {
    return handler.health();
  }

  /** The threads on which all these engines make their calls. */
  public HandlerPool pool() {
    return handler.pool();
  }
}
