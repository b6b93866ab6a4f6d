package io.baton.ownership;

import io.baton.broker.Herald;
import io.baton.broker.Notice;
import io.baton.ledger.Orders;
import java.io.IOException;
import java.util.Map;

/**
 * Under pinned and lowest-ip: whether the topic is paused. The latest order spreads with every
 * pulse.
 */
final class SharedPause {
  private static final String TYPE = "pause";

  private final Orders orders;
  private final Herald herald;
  private volatile Orders.Pause pause;

  SharedPause(Orders orders, Herald herald) {
    this.orders = orders;
    this.herald = herald;
    pause = orders.pause();
  }

  boolean isOn() {
    return pause.on();
  }

  void order(boolean on) throws IOException, InterruptedException {
    Orders.Pause ordered =
        new Orders.Pause(on, Math.max(System.currentTimeMillis(), pause.version() + 1));
    herald.sendConfirmed(new Notice(TYPE, fields(ordered)));
    adopt(ordered);
  }

  Map<String, Object> news() {
    return fields(pause);
  }

  private static Map<String, Object> fields(Orders.Pause pause) {
    return Map.of("paused", pause.on(), "pauseVersion", pause.version());
  }

  void hear(Notice notice) {
    adopt(new Orders.Pause(notice.flag("paused"), notice.number("pauseVersion")));
  }

  /** Of two orders in one millisecond, the pause wins. */
  private synchronized void adopt(Orders.Pause heard) {
    if (heard.version() > pause.version()
        || (heard.version() == pause.version() && heard.on() && !pause.on())) {
      orders.keep(heard);
      pause = heard;
    }
  }
}
