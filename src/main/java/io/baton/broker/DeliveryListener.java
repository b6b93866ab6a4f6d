package io.baton.broker;

import java.util.function.Consumer;
import org.apache.camel.Exchange;

/** Stands between one of Baton's queues and the route that consumes it. */
public interface DeliveryListener {
  /** The route's steps. */
  interface Steps {
    /** Runs them to their end on a new exchange, and throws what they throw. */
    void run(Consumer<Exchange> prepare) throws Exception;
  }

  /** Called in the broker's order. It must settle the delivery, now or later, or close its feed. */
  void receive(Delivery delivery, Steps steps);
}
