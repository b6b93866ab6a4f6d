package com.example.orders;

import io.baton.api.BatonListener;
import io.baton.api.HopelessException;
import org.springframework.messaging.handler.annotation.Header;
import org.springframework.stereotype.Component;

@Component
class OrderListener {
  private final OrderSteps steps;

  OrderListener(OrderSteps steps) {
    this.steps = steps;
  }

  @BatonListener("orders")
  void on(OrderEvent event, @Header("batchNo") String order) {
    if (event.step() < 1) {
      throw new HopelessException("Steps begin at 1");
    }
    steps.save(new OrderStep(order, event.step()));
  }
}
