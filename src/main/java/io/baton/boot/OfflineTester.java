package io.baton.boot;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.baton.api.BatonTester;
import io.baton.boot.listener.ListenerComponent;
import io.baton.boot.listener.Listeners;
import io.baton.call.FailureKinds;
import io.baton.config.Settings;
import io.baton.config.Topic;
import io.baton.intake.Screening;
import io.baton.message.CallHeaders;
import io.baton.message.Envelope;
import io.baton.message.Ids;
import io.baton.route.RouteFiles;
import io.baton.route.Routes;
import io.baton.route.TopicRoutes;
import io.baton.route.endpoint.Failures;
import io.baton.support.RouteClient;
import io.baton.support.Text;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.camel.Exchange;
import org.apache.camel.RuntimeCamelException;
import org.springframework.amqp.core.Message;
import org.springframework.amqp.core.MessageProperties;
import org.springframework.amqp.rabbit.support.DefaultMessagePropertiesConverter;
import org.springframework.context.ApplicationContext;
import org.springframework.transaction.support.TransactionOperations;
import org.springframework.transaction.support.TransactionTemplate;

/** Takes a message through the steps that need no server, and then to its listener. */
final class OfflineTester implements BatonTester, AutoCloseable {
  private final ApplicationContext application;
  private final Settings settings;
  private final GuestCamel camel;
  private final Routes routes;
  private final Map<List<String>, Long> positions = new ConcurrentHashMap<>();

  OfflineTester(ApplicationContext application, Settings settings, Listeners listeners) {
    this.application = application;
    this.settings = settings;
    RouteFiles files = new RouteFiles(settings);
    camel = new GuestCamel(application, listeners);
    camel.load(files);
    files.startCamel();
    routes = new Routes(camel.context(), settings, files);
  }

  @Override
  public List<Result> send(String name, Message message) {
    Topic topic = settings.topic(name).orElse(null);
    if (topic == null || !ListenerComponent.serves(topic)) {
      throw new IllegalArgumentException(
          "No @BatonListener has the topic "
              + Text.quote(name)
              + ". The topics are "
              + settings.topics().keySet()
              + ".");
    }
    MessageProperties properties = message.getMessageProperties();
    Envelope sent =
        new Envelope(
            new DefaultMessagePropertiesConverter().fromMessageProperties(properties, UTF_8.name()),
            message.getBody());
    // The headers get the types that they have after the wire.
    Envelope arrived = Envelope.unpack(sent.packProperties(), sent.body());
    try {
      routes.requireFilterAndHooks(topic);
      routes.startCalledRoutes();
      TopicRoutes own = routes.of(topic, settings.nodeId());
      return new Screening(own)
          .forecast(topic.asPublished(arrived, properties.getReceivedRoutingKey())).stream()
              .map(forecast -> follow(own, forecast))
              .toList();
    } catch (Exception e) {
      throw RuntimeCamelException.wrapRuntimeException(e);
    }
  }

  private Result follow(TopicRoutes own, Screening.Forecast forecast) {
    Ids ids = forecast.ids();
    if (ids == null) {
      Outcome outcome =
          forecast.fate() == Screening.Fate.FILTERED ? Outcome.FILTERED : Outcome.REFUSED;
      return new Result(outcome, null, null, forecast.text(), null);
    }
    Topic topic = own.topic();
    RouteClient handler = own.handler();
    Exchange exchange = handler.newExchange();
    long position = positions.merge(List.of(topic.name(), ids.batch()), 1L, Long::sum);
    CallHeaders headers = new CallHeaders(ids, position, 1, own.nodeId(), 1);
    Envelope message = requireNonNull(forecast.message());
    if (topic.takesLists()) {
      CallHeaders.show(List.of(headers.item(message)), exchange);
    } else {
      headers.show(message, exchange);
    }
    try {
      transactions(topic)
          .executeWithoutResult(
              status -> {
                handler.send(exchange);
                if (exchange.getException() != null) {
                  throw RuntimeCamelException.wrapRuntimeException(exchange.getException());
                }
              });
      return new Result(Outcome.HANDLED, ids.msgId(), ids.batchNo(), null, null);
    } catch (RuntimeException e) {
      Throwable failure = requireNonNullElse(exchange.getException(), e);
      return new Result(
          outcome(topic, failure), ids.msgId(), ids.batchNo(), Failures.describe(failure), failure);
    }
  }

  private TransactionOperations transactions(Topic topic) {
    return topic.settings().transactional()
        ? new TransactionTemplate(
            ApplicationBeans.transactionManager(
                application, ApplicationBeans.dataSource(application)))
        : TransactionOperations.withoutTransaction();
  }

  private static Outcome outcome(Topic topic, Throwable failure) {
    if (FailureKinds.isHopeless(topic.hopeless(), failure)) {
      return Outcome.HOPELESS;
    }
    return FailureKinds.retryAfter(failure).isPresent() ? Outcome.RETRY_LATER : Outcome.FAILED;
  }

  @Override
  public void close() {
    camel.close();
  }
}
