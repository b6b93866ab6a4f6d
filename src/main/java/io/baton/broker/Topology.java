package io.baton.broker;

import com.rabbitmq.client.AMQP;
import io.baton.support.Refusal;
import io.baton.topic.Topic;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One topic's exchanges, queues and bindings. */
public final class Topology {
  private static final Logger LOG = LoggerFactory.getLogger(Topology.class);

  /** RabbitMQ 4 drops a message after 20 deliveries. -1 would mean "never", but is 0 to 3.13. */
  private static final int NO_DELIVERY_LIMIT = Integer.MAX_VALUE;

  /** In place of 30 minutes, after which the broker closes a channel that holds a message. */
  private static final long NO_CONSUMER_TIMEOUT = Duration.ofDays(3650).toMillis();

  private static final long NODE_QUEUE_EXPIRY = Duration.ofMinutes(10).toMillis();
  private static final long NODE_QUEUE_BYTES = 32 << 20;

  private final Link link;
  private final Topic topic;
  private final String nodeId;
  private boolean declared;

  public Topology(Broker broker, Topic topic, String nodeId) {
    this.link = broker.declarations();
    this.topic = topic;
    this.nodeId = nodeId;
  }

  public String intake() {
    return topic.id("in");
  }

  public String dead() {
    return topic.id("dead");
  }

  /** The fanout exchange on which nodes talk to each other. */
  public String nodes() {
    return topic.id("nodes");
  }

  public String nodeQueue() {
    return topic.id("node." + nodeId);
  }

  public String willQueue() {
    return topic.id("will." + nodeId);
  }

  /**
   * Declares whatever is missing. After the first call, that is worth a warning.
   *
   * @throws Refusal if the broker forbids it, or has a queue that Baton cannot run on
   */
  public synchronized void ensure() throws IOException, InterruptedException {
    try {
      exchange(topic.exchange(), "fanout");
      exchange(nodes(), "fanout");
      queue(dead(), quorum(NO_DELIVERY_LIMIT));
      queue(intake(), intakeArguments());
      queue(nodeQueue(), nodeArguments());
      queue(willQueue(), willArguments());
      for (String key : topic.routingKeys()) {
        link.use(channel -> channel.queueBind(intake(), topic.exchange(), key));
      }
      link.use(channel -> channel.queueBind(nodeQueue(), nodes(), ""));
      declared = true;
    } catch (IOException e) {
      String reply = Link.reply(e).map(AMQP.Channel.Close::getReplyText).orElse("");
      if (Link.replied(e, AMQP.ACCESS_REFUSED)) {
        throw new Refusal(
            "The broker refuses: " + reply + ".",
            "Give this user configure, write and read on baton."
                + topic.name()
                + ".*, write on amq.default, and read on the topic's exchange.",
            e);
      }
      if (Link.replied(e, AMQP.PRECONDITION_FAILED)) {
        throw new Refusal(
            "A queue exists with arguments that Baton cannot run on: " + reply + ".",
            "Move its messages elsewhere and delete it; Baton then declares it.",
            e);
      }
      throw e;
    }
  }

  private Map<String, Object> intakeArguments() {
    Map<String, Object> arguments = quorum(NO_DELIVERY_LIMIT);
    arguments.put("x-single-active-consumer", true);
    arguments.put("x-consumer-timeout", NO_CONSUMER_TIMEOUT);
    arguments.put("x-dead-letter-routing-key", dead());
    return deadLettering(arguments, "");
  }

  /** It carries only what is safe in the ledger, so it may drop anything. */
  private static Map<String, Object> nodeArguments() {
    Map<String, Object> arguments = quorum(NO_DELIVERY_LIMIT);
    arguments.put("x-expires", NODE_QUEUE_EXPIRY);
    arguments.put("x-max-length-bytes", NODE_QUEUE_BYTES);
    return arguments;
  }

  /** The first failed delivery dead-letters the token to every node. */
  private Map<String, Object> willArguments() {
    Map<String, Object> arguments = quorum(0);
    arguments.put("x-expires", NODE_QUEUE_EXPIRY);
    arguments.put("x-consumer-timeout", NO_CONSUMER_TIMEOUT);
    return deadLettering(arguments, nodes());
  }

  private static Map<String, Object> quorum(int deliveryLimit) {
    return new HashMap<>(Map.of("x-queue-type", "quorum", "x-delivery-limit", deliveryLimit));
  }

  private static Map<String, Object> deadLettering(Map<String, Object> arguments, String exchange) {
    arguments.put("x-dead-letter-exchange", exchange);
    arguments.put("x-dead-letter-strategy", "at-least-once");
    arguments.put("x-overflow", "reject-publish"); // Without it, the strategy is ignored.
    return arguments;
  }

  private void exchange(String name, String type) throws IOException, InterruptedException {
    if (isMissing("exchange", name, channel -> channel.exchangeDeclarePassive(name))) {
      link.use(channel -> channel.exchangeDeclare(name, type, true));
    }
  }

  private void queue(String name, Map<String, Object> arguments)
      throws IOException, InterruptedException {
    if (!declared || isMissing("queue", name, channel -> channel.queueDeclarePassive(name))) {
      link.use(channel -> channel.queueDeclare(name, true, false, false, arguments));
    }
  }

  private boolean isMissing(String kind, String name, Link.Use<?> probe)
      throws IOException, InterruptedException {
    try {
      link.use(probe);
      return false;
    } catch (IOException e) {
      if (!Link.replied(e, AMQP.NOT_FOUND)) {
        throw e;
      }
      if (declared) {
        LOG.warn(
            "The {} {} was deleted; declaring it again. What was published to it meanwhile is lost.",
            kind,
            name);
      }
      return true;
    }
  }

  public int consumers(String queue) throws IOException, InterruptedException {
    return link.use(channel -> channel.queueDeclarePassive(queue)).getConsumerCount();
  }

  /** Removes this node's queues, which would otherwise fill until they expire. */
  public void removeNode() throws IOException, InterruptedException {
    link.use(channel -> channel.queueDelete(willQueue()));
    link.use(channel -> channel.queueDelete(nodeQueue()));
  }
}
