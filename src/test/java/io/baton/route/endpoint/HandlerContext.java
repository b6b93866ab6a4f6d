package io.baton.route.endpoint;

import io.baton.api.BatonMessage;
import io.baton.app.CamelSetup;
import io.baton.config.Settings;
import io.baton.config.Topic;
import io.baton.config.TopicSettings;
import io.baton.message.CallHeaders;
import io.baton.message.Envelope;
import io.baton.message.Headers;
import io.baton.message.Ids;
import io.baton.route.CallScope;
import io.baton.route.RouteFiles;
import io.baton.support.Deadline;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import javax.sql.DataSource;
import org.apache.camel.CamelContext;
import org.apache.camel.Exchange;
import org.apache.camel.component.http.springboot.HttpComponentAutoConfiguration;
import org.apache.camel.spring.boot.CamelAutoConfiguration;
import org.apache.camel.support.DefaultExchange;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.MapConfigurationPropertySource;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.core.env.Environment;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;

/** As much of a node as a handler needs: Camel, the route files and a database. */
@ImportAutoConfiguration({CamelAutoConfiguration.class, HttpComponentAutoConfiguration.class})
@EnableConfigurationProperties(Settings.class)
@Import({HandlerComponents.class, HandlerChecks.class, RouteFiles.class, CamelSetup.class})
class HandlerContext {
  @Bean
  DataSource dataSource(Environment settings) {
    return new TransactionAwareDataSourceProxy(
        new DriverManagerDataSource(
            settings.getProperty("database.url", "jdbc:h2:mem:handlers;DB_CLOSE_DELAY=-1"),
            settings.getProperty("database.user", ""),
            settings.getProperty("database.password", "")));
  }

  /** A message as a lane hands it to the handler. */
  static Exchange delivery(CamelContext camel, byte[] body, Map<String, Object> producers) {
    Exchange exchange = new DefaultExchange(camel);
    exchange.getMessage().setBody(body);
    exchange.getMessage().getHeaders().putAll(producers);
    exchange.getMessage().setHeader("msgID", "m-1");
    exchange.getMessage().setHeader("batonPosition", 1L);
    exchange.setProperty(Headers.PRODUCER_HEADERS, producers);
    return due(exchange, Duration.ofSeconds(30));
  }

  static Topic topic(String handler, boolean transactional) {
    return topic(Map.of("a.handler", handler, "a.transactional", transactional));
  }

  static Topic topicOfLists(String handler) {
    return topic(Map.of("a.handler", handler, "a.per-call", 500));
  }

  /** A call of such a topic. Its messages are m-1, m-2 and so on, of the batch b. */
  static Exchange list(CamelContext camel, Envelope... messages) {
    List<BatonMessage> items = new ArrayList<>();
    for (Envelope message : messages) {
      int position = items.size() + 1;
      items.add(new CallHeaders(new Ids("m-" + position, "b"), position, 5, "n", 1).item(message));
    }
    Exchange exchange = new DefaultExchange(camel);
    CallHeaders.show(items, exchange);
    CallScope.open(exchange, topicOfLists("direct:a"));
    return due(exchange, Duration.ofSeconds(30));
  }

  private static Topic topic(Map<String, ?> settings) {
    Binder binder = new Binder(new MapConfigurationPropertySource(settings));
    return new Topic("a", binder.bindOrCreate("a", TopicSettings.class));
  }

  static Exchange due(Exchange exchange, Duration timeout) {
    exchange.setProperty(Deadline.PROPERTY, System.nanoTime() + timeout.toNanos());
    return exchange;
  }
}
