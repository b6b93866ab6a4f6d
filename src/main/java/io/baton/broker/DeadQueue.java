package io.baton.broker;

import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.LongString;
import io.baton.message.Envelope;
import io.baton.message.Marks;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The queue for messages that Baton cannot take or has given up on, and their form in it. */
public final class DeadQueue {
  /** With the producer's headers, a frame can be too large to hold one more. */
  private static final int MAX_PROPERTIES_BYTES = 120_000;

  private static final Pattern DEATH = Pattern.compile("x-(death|(first|last)-death-.*)");

  private final Broker broker;
  private final Topology topology;
  private final ReopeningChannel channel;
  private final DeadIds ids = new DeadIds();

  /** Rises when this node begins a pass and when it ends one, so it is odd during a pass. */
  final AtomicLong passMarks = new AtomicLong();

  public DeadQueue(Broker broker, Topology topology) {
    this.broker = broker;
    this.topology = topology;
    this.channel = broker.publishes();
  }

  /**
   * The message as the dead queue holds it: with its reason, and a new {@link Envelope#DEAD_ID}.
   */
  public Envelope deadForm(Envelope message, String reason) {
    return withId(Marks.dead(message, reason, intake()), ids.next());
  }

  /** Also leaves out what would make a copy expire, overtake, go elsewhere or be refused. */
  static Envelope withId(Envelope message, String id) {
    Map<String, @Nullable Object> headers = new HashMap<>(message.headers());

    headers.put(Envelope.DEAD_ID, id);
    for (String routing : List.of("CC", "BCC")) { // The broker would copy it to these queues.
      if (headers.containsKey(routing)) {
        headers.put("batonOriginal" + routing, headers.remove(routing));
      }
    }
    BasicProperties properties =
        message
            .properties()
            .builder()
            .expiration(null)
            .priority(null)
            .userId(null)
            .deliveryMode(2)
            .headers(headers)
            .build();
    if (!fits(properties)) {
      headers = smallOnes(headers);
      headers.put(Envelope.DEAD_ID, id);
      headers.put(
          Envelope.REASON,
          reason(message) + ". Its properties and large headers could not be copied");
      properties = new BasicProperties.Builder().deliveryMode(2).headers(headers).build();
    }
    return new Envelope(properties, message.body());
  }

  /** Baton's own reason, or the broker's for a message that expired or overflowed. */
  public static String reason(Envelope message) {
    Object reason = message.headers().get(Envelope.REASON);
    if (reason != null) {
      return reason.toString();
    }
    Object death = message.headers().get("x-first-death-reason");
    return death == null ? "No reason was given" : "Dead-lettered by the broker: " + death;
  }

  /** Takes messages in their dead form, and returns once the queue has confirmed them. */
  public void put(List<Envelope> messages) throws IOException, InterruptedException {
    channel.publish("", topology.dead(), messages);
  }

  /** Returns a test of whether a pass of this node has changed the queue's depth since now. */
  public BooleanSupplier watchForPass() {
    long before = passMarks.get();
    return () -> before % 2 == 1 || passMarks.get() != before;
  }

  String intake() {
    return topology.intake();
  }

  /** Whether the broker is known to take no messages for now. */
  public boolean hasAlarm() {
    return broker.alarm().isPresent();
  }

  /**
   * Publishes dead messages straight to the intake, since the exchange's other queues have had
   * them. If this fails, the intake may have taken some all the same.
   *
   * @param taken is given each one that the intake has confirmed
   */
  public void revive(List<Envelope> messages, Consumer<Envelope> taken)
      throws IOException, InterruptedException {
    try {
      channel.publish("", topology.intake(), messages.stream().map(DeadQueue::alive).toList());
      messages.forEach(taken);
    } catch (ReopeningChannel.NotTaken e) {
      e.taken.stream().mapToObj(messages::get).forEach(taken);
      throw e;
    }
  }

  private static Envelope alive(Envelope message) {
    Map<String, @Nullable Object> headers = new HashMap<>(message.headers());
    headers
        .keySet()
        .removeIf(name -> name.equals(Envelope.DEAD_ID) || DEATH.matcher(name).matches());
    return new Envelope(message.properties().builder().headers(headers).build(), message.body());
  }

  /** A quorum queue whose leader is slow to answer is reported as empty, so that is asked twice. */
  public Topology.Depth depth() throws IOException, InterruptedException {
    Topology.Depth depth = topology.depth(topology.dead());
    return depth.messages() > 0 ? depth : topology.depth(topology.dead());
  }

  /**
   * Waits until no other call on any node has the queue.
   *
   * @throws DeadQueueLock.Busy if that takes too long
   */
  public DeadQueueLock lock() throws IOException, InterruptedException {
    return lock(DeadQueueLock.PATIENCE);
  }

  public DeadQueueLock lock(Duration patience) throws IOException, InterruptedException {
    return DeadQueueLock.acquire(broker, this, topology.dead(), patience);
  }

  private static boolean fits(BasicProperties properties) {
    try {
      return new Envelope(properties, new byte[0]).packProperties().length <= MAX_PROPERTIES_BYTES;
    } catch (IllegalArgumentException | StackOverflowError e) {
      return false;
    }
  }

  private static Map<String, @Nullable Object> smallOnes(Map<String, @Nullable Object> headers) {
    Map<String, @Nullable Object> kept = new HashMap<>();
    headers.forEach(
        (name, value) -> {
          boolean small =
              value instanceof Number
                  || (value instanceof String plain && plain.length() <= 1024)
                  || (value instanceof LongString text && text.length() <= 1024);
          if (small && (Marks.isMark(name) || (name.length() <= 64 && kept.size() < 64))) {
            kept.put(name, value);
          }
        });
    return kept;
  }
}
