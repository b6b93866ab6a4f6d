package io.baton.demo;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.GetResponse;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/** A RabbitMQ broker: a private one, or the one that the user named. */
public final class Broker {
  private static final String NAMED = "RIG_RABBITMQ_URL";

  private final String url;
  private final ConnectionFactory factory = new ConnectionFactory();
  private final @Nullable Server server;
  private final @Nullable URI management;
  private @Nullable LocalRabbit installation;
  private int member;

  private Broker(String url, @Nullable Server server, @Nullable URI management) {
    this.url = url;
    this.server = server;
    this.management = management;
    factory.setAutomaticRecoveryEnabled(false);
    try {
      if (url.startsWith("amqps:")) {
        // Otherwise the client would trust any certificate.
        factory.useSslProtocol(SSLContext.getDefault());
        factory.enableHostnameVerification();
      }
      factory.setUri(url);
    } catch (URISyntaxException | GeneralSecurityException | IllegalArgumentException e) {
      throw new IllegalStateException(NAMED + " must be like amqp://user:password@host/vhost.", e);
    }
    if (factory.getVirtualHost().isEmpty()) {
      factory.setVirtualHost("/"); // What a URL that ends in a slash is meant to say.
    }
  }

  /** The broker named in the environment, or else a new private one. */
  public static Broker namedOrPrivate(Scope scope, Path log) {
    return Environment.variable(NAMED)
        .map(url -> new Broker(url, null, null))
        .orElseGet(() -> startPrivate(scope, log));
  }

  /** False if the environment names a running broker, and no means to start another. */
  public static boolean canStartPrivate() {
    return Environment.variable(NAMED).isEmpty()
        || Environment.variable("RIG_RABBITMQ_SERVER").isPresent()
        || Environment.variable("RIG_RABBITMQ_IMAGE").isPresent();
  }

  /** Starts a broker on free loopback ports, with the management plugin. */
  public static Broker startPrivate(Scope scope, Path log) {
    Broker broker = preparePrivate(scope, log);
    broker.start();
    return broker;
  }

  /** The same broker, down until {@link #start}. */
  public static Broker preparePrivate(Scope scope, Path log) {
    int port = Loopback.freePort();
    int managementPort = Loopback.freePort();
    Optional<String> image = Environment.variable("RIG_RABBITMQ_IMAGE");
    if (image.isPresent()) {
      List<String> arguments =
          List.of(Server.publish(port, 5672), Server.publish(managementPort, 15672), image.get());
      return onLoopback(Server.docker(scope, "RabbitMQ", arguments, log), port, managementPort);
    }
    LocalRabbit rabbit = new LocalRabbit(scope, 1, log);
    Broker broker = onLoopback(rabbit.prepare(0, port, managementPort, log), port, managementPort);
    broker.installation = rabbit;
    return broker;
  }

  /** Starts the members of a cluster side by side, from an installed RabbitMQ. */
  public static List<Broker> startCluster(Scope scope, int size, Path logs) {
    LocalRabbit rabbit = new LocalRabbit(scope, size, logs.resolve("epmd.log"));
    List<Broker> members = new ArrayList<>();
    for (int member = 0; member < size; member++) {
      int port = Loopback.freePort();
      int managementPort = Loopback.freePort();
      Path log = logs.resolve("rabbitmq-" + member + ".log");
      Broker broker =
          onLoopback(rabbit.prepare(member, port, managementPort, log), port, managementPort);
      broker.installation = rabbit;
      broker.member = member;
      members.add(broker);
    }
    members.stream()
        .map(member -> CompletableFuture.runAsync(member::start, job -> new Thread(job).start()))
        .toList()
        .forEach(CompletableFuture::join);
    return List.copyOf(members);
  }

  private static Broker onLoopback(Server server, int port, int managementPort) {
    return new Broker(
        "amqp://guest:guest@" + Loopback.HOST + ":" + port + "/%2F",
        server,
        URI.create("http://" + Loopback.HOST + ":" + managementPort));
  }

  /** Whether this is the user's broker, which outlasts the run. */
  boolean isNamed() {
    return server == null;
  }

  /** The AMQP URL, with the password. */
  public String url() {
    return url;
  }

  /** The AMQP URL as it may be printed. */
  String printableUrl() {
    return isNamed() ? url.replaceFirst("//.*@", "//") : url;
  }

  /** Where a private broker's management API and pages are. */
  public Optional<URI> managementUrl() {
    return Optional.ofNullable(management);
  }

  /** The settings that point a node at this broker. */
  public Map<String, String> settings() {
    return Map.of(
        "spring.rabbitmq.host", factory.getHost(),
        "spring.rabbitmq.port", Integer.toString(factory.getPort()),
        "spring.rabbitmq.virtual-host", factory.getVirtualHost(),
        "spring.rabbitmq.username", factory.getUsername(),
        "spring.rabbitmq.password", factory.getPassword(),
        "spring.rabbitmq.ssl.enabled", Boolean.toString(factory.isSSL()));
  }

  /** A new connection, which does not recover by itself. */
  public Connection connect() {
    try {
      return factory.newConnection();
    } catch (IOException | TimeoutException e) {
      throw new IllegalStateException("Cannot connect to " + printableUrl() + ": " + e, e);
    }
  }

  /** Runs {@code work} on a connection and a channel of its own. */
  public <T> T withChannel(ChannelWork<T> work) {
    Connection connection = connect();
    try {
      return work.apply(connection.createChannel());
    } catch (IOException e) {
      throw new IllegalStateException("RabbitMQ refused: " + e.getCause(), e);
    } finally {
      connection.abort();
    }
  }

  public String version() {
    return withChannel(
        channel -> String.valueOf(channel.getConnection().getServerProperties().get("version")));
  }

  /** The messages in a queue that no consumer holds. */
  public long readyMessages(String queue) {
    return withChannel(channel -> channel.messageCount(queue));
  }

  /** Empties a queue, and returns what it held. */
  public List<GetResponse> takeAll(String queue) {
    return withChannel(
        channel -> {
          List<GetResponse> taken = new ArrayList<>();
          for (GetResponse next; (next = channel.basicGet(queue, true)) != null; ) {
            taken.add(next);
          }
          return taken;
        });
  }

  /** Declares a user's own queue, and binds it to the exchange that the topic's producers use. */
  public void declareBoundQueue(String topic, String queue, Map<String, Object> arguments) {
    withChannel(
        channel -> {
          channel.exchangeDeclare(topic, "direct", true);
          channel.queueDeclare(queue, true, false, false, arguments);
          return channel.queueBind(queue, topic, topic);
        });
  }

  /** Deletes what these nodes declared for a topic. They must have stopped. */
  public void deleteTopic(String topic, Collection<String> nodeIds) {
    String prefix = "baton." + topic + ".";
    withChannel(
        channel -> {
          for (String id : nodeIds) {
            channel.queueDelete(prefix + "node." + id);
            channel.queueDelete(prefix + "will." + id);
          }
          channel.queueDelete(prefix + "in");
          channel.queueDelete(prefix + "dead");
          for (String exchange : List.of("nodes", "ledger", "ledger.unfinished")) {
            channel.exchangeDelete(prefix + exchange);
          }
          return channel.exchangeDelete(topic);
        });
  }

  /**
   * Ends a private broker as {@code kill -9} does. RabbitMQ does not recover a quorum queue that
   * was declared just before, with whatever it had confirmed, so let queues age a second or two.
   */
  public void kill() {
    privateServer().kill();
  }

  /** Starts a private broker on the ports and data it had, and returns once it takes clients. */
  public void start() {
    privateServer().start(this::answers);
  }

  /** Runs rabbitmqctl against a private broker that is not in Docker. */
  public void control(String... arguments) {
    if (installation == null) {
      throw new IllegalStateException("This broker is not ours to control.");
    }
    installation.control(member, List.of(arguments));
  }

  /**
   * Turns MQTT on for a private broker that has yet to start, and returns its port. Empty if the
   * broker is in Docker.
   */
  public Optional<Integer> enableMqtt() {
    return Optional.ofNullable(installation).map(LocalRabbit::enableMqtt);
  }

  private Server privateServer() {
    if (server == null) {
      throw new IllegalStateException("The broker in " + NAMED + " is not ours to stop or start.");
    }
    return server;
  }

  private boolean answers() {
    try {
      factory.newConnection().abort();
      return true;
    } catch (IOException | TimeoutException notYet) {
      return false;
    }
  }

  /** Work on a channel. */
  @FunctionalInterface
  public interface ChannelWork<T> {
    T apply(Channel channel) throws IOException;
  }
}
