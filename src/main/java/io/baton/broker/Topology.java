package io.baton.broker;

import com.rabbitmq.client.AMQP;
import io.baton.config.Topic;
import io.baton.config.TopicSettings;
import io.baton.support.Deadline;
import io.baton.support.Refusal;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One topic's exchanges, queues and bindings. */
public final class Topology {
  private static final Logger LOG = LoggerFactory.getLogger(Topology.class);

  private static final long IN_FLIGHT_MILLIS = 250;

  /** A broker that is killed sooner after making a quorum queue can come back with a broken one. */
  private static final Duration INFANCY = Duration.ofSeconds(5);

  private final ReopeningChannel declarations;
  private final Topic topic;
  private final String nodeId;
  private boolean declared;

  /** Set from when this process made its node queue until it has seen that the broker kept it. */
  private @Nullable Deadline infancy;

  /** Whether this process made its node queue, and did not find it. */
  private volatile boolean madeNodeQueue;

  public Topology(Broker broker, Topic topic, String nodeId) {
    this.declarations = broker.declarations();
    this.topic = topic;
    this.nodeId = nodeId;
  }

  public Topic topic() {
    return topic;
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

  String willQueue() {
    return topic.id("will." + nodeId);
  }

  /**
   * Declares whatever is missing. After the first call, that is worth a warning.
   *
   * @throws Refusal if the broker forbids it, or has a queue that Baton cannot run on
   */
  public synchronized void ensure() throws IOException, InterruptedException {
    try {
      if (!topic.hasSourceQueue()) {
        exchange(topic.exchange(), topic.exchangeType());
      }
      exchange(nodes(), "fanout");
      queue(dead(), QueueArguments.dead());
      declareIntake();
      declareNodeQueue();
      queue(willQueue(), QueueArguments.will(nodes()));
      for (String key : topic.boundKeys()) {
        declarations.use(channel -> channel.queueBind(intake(), topic.exchange(), key));
      }
      declarations.use(channel -> channel.queueBind(nodeQueue(), nodes(), ""));
      declared = true;
    } catch (IOException e) {
      String reply = ReopeningChannel.replyText(e);
      if (ReopeningChannel.replied(e, AMQP.ACCESS_REFUSED)) {
        throw new Refusal(
            "The broker refuses: " + reply + ".",
            "Give this user configure, write and read on baton."
                + topic.name()
                + ".*, write on amq.default, and read on the topic's exchange.",
            e);
      }
      if (ReopeningChannel.replied(e, AMQP.PRECONDITION_FAILED)) {
        throw new Refusal(
            "A queue exists with arguments that Baton cannot run on: " + reply + ".",
            "Move its messages elsewhere and delete it; Baton then declares it.",
            e);
      }
      throw e;
    }
  }

  /** AMQP cannot show a queue's arguments, but a refused declaration names one that differs. */
  private void declareIntake() throws IOException, InterruptedException {
    Map<String, Object> arguments = QueueArguments.intake(topic.settings().queue(), dead());
    Map<String, String> differences = new TreeMap<>();
    while (true) {
      try {
        queue(intake(), arguments);
        break;
      } catch (IOException e) {
        QueueArguments.Difference difference =
            QueueArguments.difference(ReopeningChannel.replyText(e))
                .filter(
                    found -> found.isOnlyALimit(topic) && !differences.containsKey(found.name()))
                .orElseThrow(() -> e);
        differences.put(difference.name(), difference.adopt(arguments));
      }
    }
    if (!differences.isEmpty()) {
      LOG.warn(
          "The queue {} exists with other limits than {} asks for, and runs on its own: {}. Set a policy on it,"
              + " or delete it while it is empty and nothing publishes; Baton then declares it again.",
          intake(),
          topic.setting("queue.*"),
          differences);
    }
  }

  /** Replaces a queue that another strategy has left, since it holds nothing of use here. */
  private void declareNodeQueue() throws IOException, InterruptedException {
    if (infancy != null && infancy.passed() && isNodeQueueInUse()) {
      infancy = null;
    }
    boolean missing = isQueueMissing(nodeQueue());
    if (declared && !missing) {
      return;
    }
    if (missing) {
      beginInfancy();
    }
    try {
      declare(nodeQueue(), QueueArguments.node(topic));
    } catch (IOException e) {
      if (!ReopeningChannel.replied(e, AMQP.PRECONDITION_FAILED) || consumers(nodeQueue()) > 0) {
        throw e;
      }
      replaceNodeQueue();
    }
  }

  private void beginInfancy() {
    infancy = Deadline.in(INFANCY);
    madeNodeQueue = true;
  }

  /** A broken queue shows neither a consumer nor a message. */
  private boolean isNodeQueueInUse() throws IOException, InterruptedException {
    try {
      Depth queue = depth(nodeQueue());
      return queue.consumers() > 0 || queue.messages() > 0;
    } catch (IOException e) {
      if (ReopeningChannel.replied(e, AMQP.NOT_FOUND)) {
        return false;
      }
      throw e;
    }
  }

  private void replaceNodeQueue() throws IOException, InterruptedException {
    deleteNodeQueue();
    beginInfancy();
    declare(nodeQueue(), QueueArguments.node(topic));
  }

  /** Replaces this node's queue, and returns true, unless it may hold receipts. */
  synchronized boolean replaceNodeQueueIfSafe() throws IOException, InterruptedException {
    boolean safe = !topic.hasLeader() || (infancy != null && !isNodeQueueInUse());
    if (safe) {
      warnOfReplacing(nodeQueue());
      replaceNodeQueue();
    }
    return safe;
  }

  /** Replaces a will queue that confirms or delivers nothing. Deleting it fires no will. */
  synchronized void replaceWillQueue() throws IOException, InterruptedException {
    warnOfReplacing(willQueue());
    declarations.use(channel -> channel.queueDelete(willQueue()));
    declare(willQueue(), QueueArguments.will(nodes()));
  }

  private static void warnOfReplacing(String queue) {
    LOG.warn("The queue {} does not respond; replacing it.", queue);
  }

  /** Warns of queue settings that have no effect, or that give up a promise. */
  public void explainLimits() {
    TopicSettings.Queue limits = topic.settings().queue();
    if (limits.maxInMemoryLength() != null || limits.maxInMemoryBytes() != null) {
      LOG.warn(
          "RabbitMQ has ignored {} and -bytes since 3.10: a quorum queue keeps its messages on disk.",
          topic.setting("queue.max-in-memory-length"));
    }
    if (limits.overflow() == TopicSettings.Overflow.DEAD_LETTER) {
      LOG.warn(
          "{} is dead-letter: a full intake moves its oldest messages to the dead queue, which gives up their order.",
          topic.setting("queue.overflow"));
    } else if (limits.overflow() == TopicSettings.Overflow.DISCARD) {
      LOG.warn(
          "{} is discard: a full intake loses its oldest messages, and any that expire.",
          topic.setting("queue.overflow"));
    }
  }

  private void exchange(String name, String type) throws IOException, InterruptedException {
    if (isMissing("exchange", name, channel -> channel.exchangeDeclarePassive(name))) {
      declarations.use(channel -> channel.exchangeDeclare(name, type, true));
    }
  }

  private void queue(String name, Map<String, Object> arguments)
      throws IOException, InterruptedException {
    if (!declared || isQueueMissing(name)) {
      declare(name, arguments);
    }
  }

  private void declare(String name, Map<String, Object> arguments)
      throws IOException, InterruptedException {
    declarations.use(channel -> channel.queueDeclare(name, true, false, false, arguments));
  }

  private boolean isQueueMissing(String name) throws IOException, InterruptedException {
    return isMissing("queue", name, channel -> channel.queueDeclarePassive(name));
  }

  private boolean isMissing(String kind, String name, ReopeningChannel.Use<?> probe)
      throws IOException, InterruptedException {
    try {
      declarations.use(probe);
      return false;
    } catch (IOException e) {
      if (!ReopeningChannel.replied(e, AMQP.NOT_FOUND)) {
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
    return depth(queue).consumers();
  }

  /** What a queue holds, without the messages that its consumers have yet to acknowledge. */
  public record Depth(long messages, int consumers) {}

  public Depth depth(String queue) throws IOException, InterruptedException {
    AMQP.Queue.DeclareOk state = declarations.use(open -> open.queueDeclarePassive(queue));
    return new Depth(state.getMessageCount(), state.getConsumerCount());
  }

  /** How many messages wait in the source queue. None do in one that cannot be asked. */
  public long inSourceQueue() throws IOException, InterruptedException {
    String queue = topic.settings().sourceQueue();
    try {
      return queue == null ? 0 : depth(queue).messages();
    } catch (IOException e) {
      if (ReopeningChannel.reply(e).isEmpty()) {
        throw e;
      }
      return 0; // Its reader reports the refusal.
    }
  }

  public void purgeNodeQueue() throws IOException, InterruptedException {
    declarations.use(open -> open.queuePurge(nodeQueue()));
  }

  /**
   * Removes this node's queues, which would otherwise fill until they expire. With a leader, one
   * stays, so that a node which comes back soon finds the receipts that it missed.
   *
   * @param joined whether this process came as far as taking part
   */
  public void removeNode(boolean joined) throws IOException, InterruptedException {
    if (!topic.hasLeader() || (madeNodeQueue && !joined)) {
      deleteNodeQueue();
    }
    declarations.use(channel -> channel.queueDelete(willQueue()));
  }

  /**
   * RabbitMQ 3.13 drops the connection of a node whose notice is on its way to a queue that is
   * deleted.
   */
  private void deleteNodeQueue() throws IOException, InterruptedException {
    declarations.use(channel -> channel.queueUnbind(nodeQueue(), nodes(), ""));
    Thread.sleep(IN_FLIGHT_MILLIS);
    declarations.use(channel -> channel.queueDelete(nodeQueue()));
  }
}
