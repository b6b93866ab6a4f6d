package io.baton.broker;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Address;
import com.rabbitmq.client.AuthenticationFailureException;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.NoOpMetricsCollector;
import com.rabbitmq.client.ShutdownSignalException;
import com.rabbitmq.client.TrafficListener;
import com.rabbitmq.client.impl.ForgivingExceptionHandler;
import com.rabbitmq.client.impl.NetworkConnection;
import io.baton.support.Causes;
import io.baton.support.Outage;
import io.baton.support.Refusal;
import io.baton.support.Scheduler;
import io.baton.support.Text;
import io.baton.support.Threads;
import java.io.IOException;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeoutException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Makes the connections to RabbitMQ, and knows whether it can be reached. */
public final class Broker implements AutoCloseable {
  private static final int CLOSE_MILLIS = 1000;

  private final ConnectionFactory factory;
  private final List<Address> addresses;
  private final String nodeId;
  private final Scheduler scheduler;
  private final Outage outage = new Outage("broker");
  private final Map<String, Connection> shared = new ConcurrentHashMap<>();

  public Broker(
      ConnectionFactory configured,
      List<Address> addresses,
      String nodeId,
      Duration lease,
      Scheduler scheduler) {
    this.scheduler = scheduler;
    this.addresses = addresses;
    this.nodeId = nodeId;
    factory = configured.clone();
    // The client's own recovery would carry on as if no other consumer had come between.
    factory.setAutomaticRecoveryEnabled(false);
    // The broker gives up after two to three missed beats, which is within the lease.
    factory.setRequestedHeartbeat((int) Math.max(1, Math.min(lease.toSeconds() / 4, 30)));
    factory.setConnectionTimeout(Math.min(factory.getConnectionTimeout(), 3000));
    factory.setHandshakeTimeout(6000);
    factory.setMetricsCollector(
        new NoOpMetricsCollector()); // Boot's keeps a set of every open delivery.
    // A message that the client refused would come back for ever, and stop its topic.
    factory.setMaxInboundMessageBodySize(Integer.MAX_VALUE);
    factory.setChannelRpcTimeout(15_000);
    // The client reads nested headers by recursion, and a frame has room for 20,000 levels.
    factory.setThreadFactory(Threads.named("baton.amqp", 64 << 20));
    factory.setExceptionHandler(
        new ForgivingExceptionHandler() {
          @Override
          protected void log(String message, Throwable error) {
            // The Outage logs one warning for all of these.
            LoggerFactory.getLogger(Broker.class).debug(message, error);
          }
        });
  }

  Connection connect(String purpose, TrafficListener listener)
      throws IOException, TimeoutException {
    ConnectionFactory own = factory.clone();
    own.setTrafficListener(listener);
    return own.newConnection(addresses, purpose + " on " + nodeId);
  }

  /** A connection that all topics share for one purpose. */
  synchronized Connection shared(String purpose) throws IOException, TimeoutException {
    Connection connection = shared.get(purpose);
    if (connection == null || !connection.isOpen()) {
      connection = connect(purpose, TrafficListener.NO_OP);
      shared.put(purpose, connection);
    }
    return connection;
  }

  /** Declarations have their own connection, since a broker short of memory blocks publishers. */
  ReopeningChannel declarations() {
    return new ReopeningChannel(() -> shared("baton.declare").createChannel());
  }

  ReopeningChannel publishes() {
    return new ReopeningChannel(
        () -> {
          Channel channel = shared("baton.publish").createChannel();
          channel.confirmSelect();
          return channel;
        });
  }

  /**
   * Connects, and returns the address from which this node reaches the broker.
   *
   * @throws Refusal if waiting will not help
   */
  public String greet() throws IOException, TimeoutException {
    try {
      Connection connection = shared("baton.declare");
      requireVersion(String.valueOf(connection.getServerProperties().get("version")));
      return ((NetworkConnection) connection).getLocalAddress().getHostAddress();
    } catch (AuthenticationFailureException e) {
      throw new Refusal(
          "The broker refuses the user " + Text.quote(factory.getUsername()) + " or its password.",
          "Check spring.rabbitmq.username and spring.rabbitmq.password.",
          e);
    } catch (IOException e) {
      if (Causes.find(e, ShutdownSignalException.class)
                  .map(ShutdownSignalException::getReason)
                  .orElse(null)
              instanceof AMQP.Connection.Close close
          && close.getReplyCode() == AMQP.NOT_ALLOWED) {
        throw new Refusal(
            "The broker refuses the connection: " + close.getReplyText() + ".",
            "Check spring.rabbitmq.virtual-host, and this user's permissions in it.",
            e);
      }
      throw e;
    }
  }

  /**
   * Before 3.10, a quorum queue could lose what it dead-lettered, and returned messages at its
   * tail.
   */
  static void requireVersion(String version) {
    Matcher number = Pattern.compile("(\\d{1,4})\\.(\\d{1,4})").matcher(version);
    if (number.lookingAt()
        && Integer.parseInt(number.group(1)) * 10_000 + Integer.parseInt(number.group(2))
            < 30_010) {
      throw new Refusal(
          "The broker is RabbitMQ "
              + Text.oneLine(version)
              + ", whose quorum queues cannot keep Baton's promises.",
          "Upgrade it to 3.10 or later.");
    }
  }

  /** Where the management API usually is, and how to log in there. */
  public ManagementClient.Login managementLogin(@Nullable String url) {
    String host = addresses.get(0).getHost();
    String usual =
        (factory.isSSL() ? "https://" : "http://")
            + (host.contains(":") && !host.startsWith("[") ? "[" + host + "]" : host)
            + (factory.isSSL() ? ":15671" : ":15672");
    String credentials = factory.getUsername() + ":" + factory.getPassword();
    return new ManagementClient.Login(
        requireNonNullElse(url, usual),
        factory.getVirtualHost(),
        () -> "Basic " + Base64.getEncoder().encodeToString(credentials.getBytes(UTF_8)));
  }

  Scheduler scheduler() {
    return scheduler;
  }

  public Outage outage() {
    return outage;
  }

  static void abort(Connection connection) {
    connection.abort(CLOSE_MILLIS);
  }

  @Override
  public void close() {
    shared.values().forEach(Broker::abort);
  }
}
