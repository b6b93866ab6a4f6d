package com.example.orders;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.api.BatonTester;
import io.baton.api.BatonTester.Outcome;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;

/** Needs no broker and no database server. */
@SpringBootTest({"baton.enabled=false", "spring.datasource.url=jdbc:h2:mem:orders"})
class OrderListenerTest {
  @Autowired BatonTester baton;
  @Autowired OrderSteps steps;

  @Test
  void writesAStep() {
    var results = baton.send("orders", "{\"step\": 1}", Map.of("msgID", "7-1", "batchNo", "7"));

    assertThat(results.get(0).outcome()).isEqualTo(Outcome.HANDLED);
    assertThat(steps.countByOrderNo("7")).isEqualTo(1);
  }

  @Test
  void givesUpOnABodyThatIsNoEvent() {
    var results = baton.send("orders", "<step/>", Map.of("msgID", "8-1", "batchNo", "8"));

    assertThat(results.get(0).outcome()).isEqualTo(Outcome.HOPELESS);
    assertThat(steps.countByOrderNo("8")).isZero();
  }
}
