package io.baton.broker;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.baton.config.Topic;
import io.baton.support.Text;
import java.io.IOException;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Warns where the intake gets other messages than the topic's settings ask for. */
public final class Bindings {
  private static final Logger LOG = LoggerFactory.getLogger(Bindings.class);

  private final Topic topic;
  private final String intake;
  private final ReopeningChannel declarations;
  private final Set<List<String>> reported = ConcurrentHashMap.newKeySet();

  public Bindings(Broker broker, Topology topology) {
    topic = topology.topic();
    intake = topology.intake();
    declarations = broker.declarations();
  }

  /** AMQP cannot show an exchange's type, but a refused declaration names it. */
  public void checkExchangeType() throws InterruptedException {
    boolean selects = topic.hasWildcard() && !topic.routingKeys().contains("#");
    if (!topic.hasWildcard() && topic.settings().exchangeType() == null) {
      return;
    }
    String type = topic.exchangeType();
    try {
      declarations.use(
          channel -> channel.exchangeDeclare(topic.exchange(), topic.exchangeType(), true));
    } catch (IOException e) {
      type =
          QueueArguments.difference(ReopeningChannel.replyText(e))
              .filter(difference -> difference.name().equals("type"))
              .map(QueueArguments.Difference::current)
              .orElse(type);
    }
    if ((selects && type.equals("fanout")) || (topic.hasWildcard() && type.equals("direct"))) {
      LOG.warn(
          "{} is a {} exchange, which knows no wildcards: under {} the topic gets {}. Use a topic exchange, or {}. topic={}",
          Text.quote(topic.exchange()),
          type,
          Text.oneLine(topic.routingKeys().toString()),
          type.equals("fanout") ? "every message" : "only keys that are spelt just so",
          type.equals("fanout") ? "a filter" : "list the keys",
          topic.name());
    } else if (topic.settings().exchangeType() != null && !type.equals(topic.exchangeType())) {
      LOG.warn(
          "{} is a {} exchange, and is used as it is. {} applies only to a missing one.",
          Text.quote(topic.exchange()),
          Text.oneLine(type),
          topic.setting("exchange-type"));
    }
  }

  /**
   * Compares the settings with those of the last start, since AMQP cannot list bindings.
   *
   * @param memory stores a text, and returns the one that it had
   */
  public void compareWithLastStart(UnaryOperator<String> memory) {
    String now =
        Stream.concat(Stream.of(topic.exchange()), topic.boundKeys().stream())
            .map(name -> URLEncoder.encode(name, UTF_8))
            .collect(Collectors.joining(" "));
    List<String> before =
        Stream.of(memory.apply(now).split(" ", -1))
            .map(name -> URLDecoder.decode(name, UTF_8))
            .toList();
    before.stream().skip(1).forEach(key -> warnIfStray(before.get(0), key));
  }

  /** Compares the settings with what is bound. AMQP alone cannot tell that a binding was gone. */
  public void compareWith(ManagementClient management) {
    try {
      Set<String> bound = management.boundKeys(topic.exchange(), intake);
      bound.forEach(key -> warnIfStray(topic.exchange(), key));
      Set<String> missing = new TreeSet<>(topic.boundKeys());
      missing.removeAll(bound);
      if (!missing.isEmpty()) {
        LOG.warn(
            "The binding of {} to {} with {} was deleted; declaring it again. What was published meanwhile is lost.",
            intake,
            topic.exchange(),
            missing);
      }
    } catch (IOException e) {
      LOG.debug("Could not check the bindings", e);
    }
  }

  /** Baton removes no binding, since other nodes may still run with the settings that made it. */
  private void warnIfStray(String exchange, String key) {
    boolean wanted = exchange.equals(topic.exchange()) && topic.boundKeys().contains(key);
    if (!wanted && reported.add(List.of(exchange, key))) {
      LOG.warn(
          "{} was bound to {} with the key {}, which the settings do not name, and gets those messages until you unbind it."
              + " Once no node needs it, press Unbind on the queue's page in the management UI, or send queue.unbind from any client. topic={}",
          intake,
          Text.quote(exchange),
          Text.quote(key),
          topic.name());
    }
  }
}
