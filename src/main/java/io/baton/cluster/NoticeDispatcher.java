package io.baton.cluster;

import io.baton.broker.Delivery;
import io.baton.broker.DeliveryListener;
import io.baton.broker.Notice;
import io.baton.support.Causes;
import io.baton.support.RouteClient;
import io.baton.support.Text;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Feeds the dispatch route from this node's queue. */
public record NoticeDispatcher(NoticeListener listener, StartupHandshake handshake)
    implements DeliveryListener {
  private static final Logger LOG = LoggerFactory.getLogger(NoticeDispatcher.class);

  /** One notice in the dispatch route. */
  record Dispatch(Notice notice, NoticeListener listener, StartupHandshake handshake) {}

  @Override
  public void receive(Delivery delivery, Steps steps) {
    Notice notice = Notice.of(delivery.envelope());
    try {
      steps.run(
          exchange -> {
            exchange.getMessage().setHeader(Notice.TYPE, notice.type());
            RouteClient.attach(exchange, Dispatch.class, new Dispatch(notice, listener, handshake));
          });
    } catch (Exception e) {
      if (listener.mustNotLose(notice)
          && Causes.find(e, IllegalArgumentException.class).isEmpty()) {
        LOG.debug("Could not take a notice; trying again", e);
        delivery.feed().close();
        return;
      }
      LOG.warn("Dropped a notice from another node: {}", Text.cause(e));
    }
    delivery.settle();
  }
}
