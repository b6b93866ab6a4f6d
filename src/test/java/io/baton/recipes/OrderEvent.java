package io.baton.recipes;

import java.util.List;
import java.util.Map;

/** What the producers of most recipes have to say. */
public record OrderEvent(String eventId, int orderNo, String step) {
  /** Two orders. The fourth event is a resend of the first. */
  static final List<OrderEvent> STORY =
      List.of(
          new OrderEvent("e1", 7, "placed"),
          new OrderEvent("e2", 8, "placed"),
          new OrderEvent("e3", 7, "paid"),
          new OrderEvent("e1", 7, "placed"),
          new OrderEvent("e4", 8, "paid"),
          new OrderEvent("e5", 7, "shipped"));

  /** The story's event ids, by order. */
  static final Map<String, List<String>> HANDLED =
      Map.of("7", List.of("e1", "e3", "e5"), "8", List.of("e2", "e4"));
}
