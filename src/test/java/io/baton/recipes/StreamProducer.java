package io.baton.recipes;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.cloud.stream.function.StreamBridge;
import org.springframework.messaging.support.MessageBuilder;

/** A Spring Cloud Stream application that sends the story to its binding "orders", and ends. */
@EnableAutoConfiguration
public final class StreamProducer {
  private StreamProducer() {}

  public static void main(String[] args) {
    try (var application = SpringApplication.run(StreamProducer.class, args)) {
      StreamBridge bridge = application.getBean(StreamBridge.class);
      for (OrderEvent event : OrderEvent.STORY) {
        bridge.send(
            "orders",
            MessageBuilder.withPayload(event).setHeader("partition", event.orderNo()).build());
      }
    }
  }
}
