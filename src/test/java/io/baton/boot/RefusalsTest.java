package io.baton.boot;

import static io.baton.boot.Applications.enabled;
import static io.baton.boot.Applications.offline;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.rabbitmq.client.Channel;
import com.zaxxer.hikari.HikariDataSource;
import io.baton.api.BatonListener;
import io.baton.api.BatonMessage;
import io.baton.runtime.Node;
import io.baton.support.Causes;
import io.baton.support.Refusal;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.amqp.support.AmqpHeaders;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.messaging.handler.annotation.Header;
import org.springframework.scheduling.annotation.Async;

/** What stops an application's start, and what it is told then. */
class RefusalsTest {
  static class Good {
    @BatonListener("orders")
    void on(String body) {}
  }

  static class Another {
    @BatonListener("orders")
    void also(String body) {}
  }

  static class Replying {
    @BatonListener("orders")
    String on(String body) {
      return body;
    }
  }

  static class Later {
    @BatonListener("orders")
    CompletableFuture<Void> on(String body) {
      return new CompletableFuture<>();
    }
  }

  static class Elsewhere {
    @Async
    @BatonListener("orders")
    void on(String body) {}
  }

  static class Acknowledging {
    @BatonListener("orders")
    void on(String body, Channel channel) {}
  }

  static class Tagged {
    @BatonListener("orders")
    void on(@Header(AmqpHeaders.DELIVERY_TAG) long tag) {}
  }

  static class TwoBodies {
    @BatonListener("orders")
    void on(String body, int order) {}
  }

  static class Listing {
    @BatonListener("orders")
    void on(List<BatonMessage> messages) {}
  }

  static class Misnamed {
    @BatonListener("Orders.Work")
    void on(String body) {}
  }

  static Stream<Arguments> listeners() {
    return Stream.of(
        Arguments.of(Replying.class, "Make it void"),
        Arguments.of(Later.class, "is asynchronous"),
        Arguments.of(Elsewhere.class, "is asynchronous"),
        Arguments.of(Acknowledging.class, "takes a Channel"),
        Arguments.of(Tagged.class, "amqp_deliveryTag"),
        Arguments.of(TwoBodies.class, "String, int"),
        Arguments.of(Listing.class, "Set baton.topics.orders.per-call"),
        Arguments.of(Misnamed.class, "Orders.Work"));
  }

  @ParameterizedTest
  @MethodSource("listeners")
  void aListenerThatCannotBeCalledIsNamed(Class<?> bean, String words) {
    refuses(offline(bean), bean.getName() + ".on", words);
  }

  @Test
  void aListenerUnderPerCallTakesAList() {
    refuses(
        offline(Good.class).withPropertyValues("baton.topics.orders.per-call=2"),
        "Good.on",
        "must take one List");
  }

  @Test
  void aTopicHasOneHandler() {
    refuses(offline(Good.class, Another.class), "Good.on", "Another.also");
    refuses(
        offline(Good.class).withPropertyValues("baton.topics.orders.handler=log:x"),
        "Good.on",
        "baton.topics.orders.handler");
  }

  @Test
  void aListenerBehindAnotherTypeIsNotPassedOver() {
    refuses(offline().withBean("hidden", Object.class, Good::new), "Good.on", "its own class");
  }

  @Test
  void theLedgerNeedsOneDatabaseThatLasts() {
    refuses(enabled(Good.class), "no DataSource", "baton.datasource.url");
    refuses(
        withPool(withPool(enabled(Good.class), "one"), "two"),
        "[one, two]",
        "Mark one as @Primary");
    refuses(withPool(enabled(Good.class), "one"), "in memory", "baton.allow-in-memory");
    withPool(enabled(Good.class), "one")
        .withPropertyValues("baton.allow-in-memory=true")
        .run(application -> assertThat(application).hasSingleBean(Node.class));
  }

  @Test
  void aTransactionMustCoverTheLedger() {
    ApplicationContextRunner transactional =
        withPool(enabled(Good.class), "one")
            .withPropertyValues(
                "baton.allow-in-memory=true", "baton.topics.orders.transactional=true");
    refuses(
        transactional.withPropertyValues("baton.datasource.url=jdbc:h2:mem:other"),
        "out of the listener's transaction");
    refuses(
        transactional.withBean(
            JdbcTransactionManager.class, () -> new JdbcTransactionManager(pool("other").get())),
        "none of the transaction managers");
  }

  @Test
  void theApiNeedsAWebServer() {
    refuses(
        withPool(enabled(Good.class), "one")
            .withPropertyValues(
                "baton.allow-in-memory=true", "baton.api.enabled=true", "baton.api.token=t"),
        "no web server");
  }

  @Test
  void aListenerNeedsOneMapper() {
    ApplicationContextRunner two =
        offline(Good.class)
            .withBean("one", ObjectMapper.class, ObjectMapper::new)
            .withBean("two", ObjectMapper.class, ObjectMapper::new);
    refuses(two, "Good.on", "[one, two]", "@Primary");
    two.withBean("objectMapper", ObjectMapper.class, ObjectMapper::new)
        .run(application -> assertThat(application).hasNotFailed());
  }

  @Test
  void aHealthGroupFindsItsIndicatorWhileBatonIsOff() {
    offline(Good.class).run(application -> assertThat(application).hasBean("batonHealthIndicator"));
  }

  @Test
  void withoutATopicNothingIsAsked() {
    enabled()
        .run(application -> assertThat(application).hasNotFailed().doesNotHaveBean(Node.class));
  }

  private static ApplicationContextRunner withPool(ApplicationContextRunner runner, String name) {
    return runner.withBean(name, HikariDataSource.class, pool(name));
  }

  private static Supplier<HikariDataSource> pool(String name) {
    return () -> {
      HikariDataSource pool = new HikariDataSource();
      pool.setJdbcUrl("jdbc:h2:mem:" + name);
      return pool;
    };
  }

  private static void refuses(ApplicationContextRunner runner, String... words) {
    runner.run(
        application -> {
          assertThat(application).hasFailed();
          assertThat(Causes.find(application.getStartupFailure(), Refusal.class).orElseThrow())
              .hasMessageContainingAll(words);
        });
  }
}
