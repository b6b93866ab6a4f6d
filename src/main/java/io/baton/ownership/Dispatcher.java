package io.baton.ownership;

import io.baton.broker.Delivery;
import io.baton.broker.Inlet;
import io.baton.broker.Notice;
import io.baton.lane.Work;
import io.baton.support.Causes;
import io.baton.support.Pipe;
import io.baton.support.Text;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Feeds the dispatch route from this node's queue. */
public final class Dispatcher implements Inlet {
  /** One notice in the dispatch route. */
  record Dispatch(Notice notice, Strategy strategy, Agreement agreement, @Nullable Work work) {}

  private final Strategy strategy;
  private final Agreement agreement;

  public Dispatcher(Strategy strategy, Agreement agreement) {
    this.strategy = strategy;
    this.agreement = agreement;
  }

  @Override
  public void receive(Delivery delivery, Steps steps) {
    Notice notice = Notice.of(delivery.envelope());
    try {
      steps.run(
          exchange -> {
            exchange.getMessage().setHeader(Notice.TYPE, notice.type());
            Pipe.attach(
                exchange,
                Dispatch.class,
                new Dispatch(notice, strategy, agreement, strategy.work()));
          });
    } catch (Exception e) {
      if (notice.type().equals(Receipts.TYPE)
          && Causes.find(e, IllegalArgumentException.class).isEmpty()) {
        LoggerFactory.getLogger(Dispatcher.class).debug("Could not keep receipts; trying again", e);
        delivery.feed().close();
        return;
      }
      LoggerFactory.getLogger(Dispatcher.class)
          .warn("Dropped a notice from another node: {}", Text.cause(e));
    }
    delivery.settle();
  }
}
