package io.baton.recipes;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.baton.demo.Call;
import io.baton.rig.Rig;
import java.io.IOException;
import java.net.URI;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.springframework.amqp.rabbit.batch.SimpleBatchingStrategy;
import org.springframework.amqp.rabbit.connection.CachingConnectionFactory;
import org.springframework.amqp.rabbit.core.BatchingRabbitTemplate;
import org.springframework.amqp.rabbit.core.RabbitTemplate;
import org.springframework.amqp.support.converter.Jackson2JsonMessageConverter;
import org.springframework.amqp.support.postprocessor.GZipPostProcessor;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;

/** Spring's producers, each with its real client. */
final class SpringChecks {
  private static final int PACK = 4;

  /** Sent with gzip after the story. Packed, they make a full pack and a single message. */
  private static final List<OrderEvent> SEQUEL =
      List.of(
          new OrderEvent("e6", 9, "placed"),
          new OrderEvent("e7", 8, "shipped"),
          new OrderEvent("e3", 7, "paid"),
          new OrderEvent("e8", 7, "delivered"),
          new OrderEvent("e9", 8, "delivered"));

  private static final Map<String, List<String>> WITH_SEQUEL =
      Map.of(
          "7", List.of("e1", "e3", "e5", "e8"),
          "8", List.of("e2", "e4", "e7", "e9"),
          "9", List.of("e6"));

  private SpringChecks() {}

  static void template(Recipe recipe) {
    CachingConnectionFactory connections = connect(recipe);
    try {
      sendPlainThenGzip(recipe, new RabbitTemplate(connections), () -> {});
    } finally {
      connections.destroy();
    }
    assertThat(recipe.call("e1").header("__TypeId__")).isEqualTo(OrderEvent.class.getName());
    assertThat(recipe.call("e6").header("Content-Encoding")).isEqualTo("gzip");
    assertThat(recipe.call("e6").bytes()).startsWith(0x1f, 0x8b);
  }

  static void batchingTemplate(Recipe recipe) {
    CachingConnectionFactory connections = connect(recipe);
    ThreadPoolTaskScheduler timer = new ThreadPoolTaskScheduler();
    timer.initialize();
    try {
      var strategy = new SimpleBatchingStrategy(PACK, 1 << 20, 600_000);
      var template = new BatchingRabbitTemplate(connections, strategy, timer);
      sendPlainThenGzip(recipe, template, template::flush);
    } finally {
      timer.destroy();
      connections.destroy();
    }
    Call element = recipe.call("e7");
    assertThat(element.header("Content-Encoding")).isNull();
    assertThat(element.body()).isEqualTo("{\"eventId\":\"e7\",\"orderNo\":8,\"step\":\"shipped\"}");
    assertThat(recipe.call("e9").header("Content-Encoding")).isEqualTo("gzip");
  }

  private static CachingConnectionFactory connect(Recipe recipe) {
    return new CachingConnectionFactory(URI.create(recipe.broker().url()));
  }

  private static void sendPlainThenGzip(Recipe recipe, RabbitTemplate template, Runnable flush) {
    recipe.declareExchange("topic");
    Jackson2JsonMessageConverter converter = new Jackson2JsonMessageConverter();
    converter.setCreateMessageIds(true);
    template.setMessageConverter(converter);
    template.setExchange(recipe.exchange());
    template.setRoutingKey("order.changed");

    OrderEvent.STORY.forEach(template::convertAndSend);
    flush.run();
    recipe.expect(1, OrderEvent.HANDLED);

    template.setBeforePublishPostProcessors(new GZipPostProcessor());
    SEQUEL.forEach(template::convertAndSend);
    flush.run();
    recipe.expect(2, WITH_SEQUEL);
  }

  static void cloudStream(Rig rig, Recipe recipe) throws IOException {
    Map<String, String> settings = new HashMap<>(recipe.broker().settings());
    settings.put("spring.main.web-application-type", "none");
    String binding = "spring.cloud.stream.bindings.orders.";
    settings.put(binding + "destination", recipe.exchange());
    settings.put(binding + "producer.partition-key-expression", "headers['partition']");
    settings.put(binding + "producer.partition-count", "2");
    String json = new ObjectMapper().writeValueAsString(settings);
    ProducerProcess.start(rig, "StreamProducer", Map.of("SPRING_APPLICATION_JSON", json))
        .awaitSuccess();

    recipe.expect(1, OrderEvent.HANDLED);
    recipe.declareExchange("topic");
    assertThat(recipe.call("e1").header("batonRoutingKey")).isEqualTo(recipe.exchange() + "-1");
    assertThat(recipe.call("e2").header("batonRoutingKey")).isEqualTo(recipe.exchange() + "-0");
    assertThat(recipe.call("e1").header("batonMessageId")).hasSize(36);
  }
}
