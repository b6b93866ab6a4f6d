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
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Makes the connections to RabbitMQ, and knows whether it can be reached. */
public final class Broker implements AutoCloseable {
  private static final Duration CLOSE_PATIENCE = Duration.ofSeconds(1);

  private final ConnectionFactory factory;
  private final List<Address> addresses;
  private final String nodeId;
  private final Scheduler scheduler;
  private final Heartbeats heartbeats;
  private final ExecutorService consumers;
  private final Outage outage = new Outage("broker");
  private final Map<String, Connection> shared = new ConcurrentHashMap<>();
  private final Map<Connection, Socket> sockets = new ConcurrentHashMap<>();

  /** The connections that the broker has stopped reading, each with its reason. */
  private final Map<Connection, String> blocked = new ConcurrentHashMap<>();

  private final AtomicInteger nextAddress =
      new AtomicInteger(ThreadLocalRandom.current().nextInt());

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
    ThreadFactory threads = Threads.named("baton.amqp", 64 << 20);
    factory.setThreadFactory(threads);
    consumers =
        new ThreadPoolExecutor(
            0,
            Integer.MAX_VALUE,
            10,
            TimeUnit.SECONDS,
            new SynchronousQueue<>(),
            threads,
            new ThreadPoolExecutor.DiscardPolicy());
    factory.setSharedExecutor(consumers);
    heartbeats = new Heartbeats(scheduler);
    factory.setHeartbeatExecutor(heartbeats);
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
    AtomicReference<Socket> socket = new AtomicReference<>();
    own.setSocketConfigurator(factory.getSocketConfigurator().andThen(socket::set));
    Connection connection = own.newConnection(nextAddresses(), purpose + " on " + nodeId);
    Optional.ofNullable(socket.get()).ifPresent(open -> sockets.put(connection, open));
    connection.addBlockedListener(
        reason -> blocked.put(connection, reason), () -> blocked.remove(connection));
    connection.addShutdownListener(
        signal -> {
          sockets.remove(connection);
          blocked.remove(connection);
        });
    return connection;
  }

  /**
   * The client takes the first address that answers. Each connection begins at another, or the loss
   * of a cluster's first member would take the storer and all its successors with it.
   */
  List<Address> nextAddresses() {
    List<Address> rotated = new ArrayList<>(addresses);
    Collections.rotate(rotated, nextAddress.getAndIncrement());
    return rotated;
  }

  /** A sentence on the broker's memory or disk alarm, if it has told this node of one. */
  public Optional<String> alarm() {
    return blocked.values().stream()
        .findAny()
        .map(
            reason ->
                "The broker has an alarm, and takes no messages until it ends: "
                    + Text.oneLine(reason)
                    + ".");
  }

  /** A publish would wait until the alarm ends, and could fill its socket meanwhile. */
  void requireNoAlarm() throws IOException {
    Optional<String> alarm = alarm();
    if (alarm.isPresent()) {
      throw new IOException(alarm.get());
    }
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
    return new ReopeningChannel(this, () -> shared("baton.declare").createChannel());
  }

  ReopeningChannel publishes() {
    return new ReopeningChannel(
        this,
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
      requireVersion(BrokerVersion.of(connection).text());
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
    if (new BrokerVersion(version).isBefore(3, 10)) {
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

  /**
   * Whether the broker has its usual port. If not, the management API's usual port may well be
   * another program's, which must not get the password.
   */
  public boolean hasUsualPort() {
    return addresses.get(0).getPort()
        == (factory.isSSL()
            ? ConnectionFactory.DEFAULT_AMQP_OVER_SSL_PORT
            : ConnectionFactory.DEFAULT_AMQP_PORT);
  }

  Scheduler scheduler() {
    return scheduler;
  }

  public Outage outage() {
    return outage;
  }

  /**
   * The client writes its goodbye before its timeout begins. If the broker has stopped reading,
   * only closing the socket ends that write.
   */
  void abort(Connection connection) {
    Socket socket = sockets.get(connection);
    Future<?> lastResort =
        scheduler.schedule(
            () -> scheduler.execute("baton.close", () -> reset(socket)),
            CLOSE_PATIENCE.multipliedBy(2));
    connection.abort((int) CLOSE_PATIENCE.toMillis());
    lastResort.cancel(false);
  }

  /** Closes a channel in the background, since that may wait long. */
  void abort(Channel channel) {
    if (channel.isOpen()) {
      scheduler.execute(
          "baton.close",
          () -> {
            try {
              channel.abort();
            } catch (IOException | RuntimeException e) {
              LoggerFactory.getLogger(Broker.class).debug("A channel did not close cleanly", e);
            }
          });
    }
  }

  private static void reset(@Nullable Socket socket) {
    try (socket) {
      if (socket != null) {
        socket.setSoLinger(true, 0);
      }
    } catch (IOException e) {
      LoggerFactory.getLogger(Broker.class).debug("A socket was closed already", e);
    }
  }

  @Override
  public void close() {
    shared.values().forEach(this::abort);
    heartbeats.shutdownNow();
    consumers.shutdown();
  }
}
