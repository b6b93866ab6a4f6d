package io.baton.rig;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.baton.demo.Broker;
import io.baton.demo.Database;
import io.baton.demo.Environment;
import io.baton.demo.H2Server;
import io.baton.demo.NodeProcess.Launch;
import io.baton.demo.Producer;
import io.baton.demo.Recorder;
import io.baton.demo.Scope;
import io.baton.demo.Sent;
import io.baton.demo.Verdict;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.awaitility.core.ConditionTimeoutException;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.springframework.util.FileSystemUtils;

/**
 * Real servers and node processes for one test, started on first use and ended with it.
 *
 * <pre>{@code
 * @RegisterExtension final Rig rig = new Rig();
 *
 * rig.nodes().ledger(rig.postgres()).handler(rig.recorder()).startAll("a", "b");
 * rig.producer().publish(Sent.orders(10, 1, 5));
 * assertThat(rig.awaitVerdict()).matches(Verdict::isClean);
 * }</pre>
 *
 * <p>Logs go to {@code target/rig/<class>/<test>}. A test that fails prints the end of each node's.
 */
public final class Rig implements BeforeEachCallback, AfterEachCallback {
  static final Path TARGET = Path.of("target").toAbsolutePath();

  /** The jar that nodes run. {@code -Drig.jar} names another than the one that was just built. */
  public static final Path JAR =
      Path.of(System.getProperty("rig.jar", "target/baton.jar")).toAbsolutePath();

  /** Opened before any test's scope, so that the shared servers are the last to go. */
  static final Scope SHARED = Scope.jvm().open(Scope::new);

  private static final Path LOGS = TARGET.resolve("rig");
  static final Duration DEADLINE = Eventually.PATIENCE.multipliedBy(2);
  private static Broker sharedBroker;

  private final Scope scope = Scope.jvm().open(Scope::new);
  private final List<String> topics = new ArrayList<>();
  private final List<Node> nodes = new CopyOnWriteArrayList<>();
  private final String topic = newTopic();
  private Path logs;
  private Path folder;
  private Broker broker;
  private Recorder recorder;
  private Producer producer;

  /** Awaitility with a deadline that a busy machine can meet. */
  public static ConditionFactory await(String what) {
    return Awaitility.await(what).atMost(DEADLINE).pollInterval(Duration.ofMillis(50));
  }

  /** This test's own topic, which is also the name of its exchange. */
  public String topic() {
    return topic;
  }

  /** A further topic name that no other test has. */
  public String newTopic() {
    String name = "test-" + Environment.uniqueSuffix();
    topics.add(name);
    return name;
  }

  /** The broker that all tests share, unless this one has asked for a {@link #privateBroker}. */
  public Broker broker() {
    if (broker == null) {
      broker = sharedBroker();
      scope.onClose(this::deleteTopics);
    }
    return broker;
  }

  /** Gives this test a broker that it may kill. Call it before anything else uses the broker. */
  public Broker privateBroker() {
    stoppedBroker().start();
    return broker;
  }

  /** Like {@link #privateBroker}, but down until the test starts it. */
  public Broker stoppedBroker() {
    if (broker != null) {
      throw new IllegalStateException("This test already has a broker.");
    }
    assumeTrue(Broker.canStartPrivate(), "A named broker is not ours to kill.");
    broker = Broker.preparePrivate(scope, logs.resolve("rabbitmq.log"));
    return broker;
  }

  /** Like {@link #privateBroker}, but a cluster of three. The first is this test's broker. */
  public List<Broker> privateCluster() {
    if (broker != null) {
      throw new IllegalStateException("This test already has a broker.");
    }
    assumeTrue(
        Environment.variable("RIG_RABBITMQ_SERVER").isPresent(),
        "A cluster needs an installed RabbitMQ, named by RIG_RABBITMQ_SERVER.");
    List<Broker> members = Broker.startCluster(scope, 3, logs);
    broker = members.get(0);
    return members;
  }

  /** A new, empty database on the shared PostgreSQL server. */
  public Database postgres() {
    return Postgres.shared().createDatabase(scope);
  }

  /** A new, empty database on the shared MariaDB server. */
  public Database mariaDb() {
    return MariaDb.shared().createDatabase(scope);
  }

  /** A new PostgreSQL server that this test may kill. */
  public Postgres privatePostgres() {
    return privatePostgres(Map.of());
  }

  /** The same, with further variables unless it is in Docker. */
  public Postgres privatePostgres(Map<String, String> environment) {
    assumeTrue(Postgres.canStartPrivate(), "A named database server is not ours to kill.");
    return Postgres.startPrivate(scope, environment, logs.resolve("postgres.log"));
  }

  /** A new MariaDB server whose global settings this test may change. */
  public MariaDb privateMariaDb() {
    return privateMariaDb(Map.of());
  }

  /** The same, with further variables unless it is in Docker. */
  public MariaDb privateMariaDb(Map<String, String> environment) {
    assumeTrue(MariaDb.canStartPrivate(), "A named database server is not ours to change.");
    return MariaDb.startPrivate(scope, environment, logs.resolve("mariadb.log"));
  }

  /** A new H2 file, which one process at a time can open. */
  public Database h2File() {
    return new Database("jdbc:h2:" + scope.folder("h2").resolve("ledger"), "sa", "");
  }

  /** A new H2 database that several nodes can share. */
  public Database h2Server() {
    return H2Server.start(scope);
  }

  /** This test's HTTP handler. */
  public Recorder recorder() {
    if (recorder == null) {
      recorder = newRecorder();
    }
    return recorder;
  }

  public Recorder newRecorder() {
    return scope.open(Recorder::new);
  }

  /** This test's producer, which publishes to its topic. */
  public Producer producer() {
    if (producer == null) {
      producer = newProducer(topic);
    }
    return producer;
  }

  public Producer newProducer(String exchange) {
    Broker target = broker();
    return scope.open(() -> new Producer(target, exchange));
  }

  /** A plan for nodes on this test's broker, with no topic yet. */
  public NodePlan nodes() {
    return new NodePlan(this, broker());
  }

  /** The working folder of the node with this id. It is made when that node first starts. */
  public Path folder(String nodeId) {
    return folder.resolve(nodeId);
  }

  /** Where this test's logs go. */
  public Path logs() {
    return logs;
  }

  /** What is opened in this scope is closed when the test ends. */
  public Scope scope() {
    return scope;
  }

  /** Waits until the recorder has all that the producer published, and judges the run. */
  public Verdict awaitVerdict() {
    return awaitVerdict(producer().confirmed(), recorder());
  }

  public static Verdict awaitVerdict(List<Sent> published, Recorder recorder) {
    long distinct = published.stream().map(Sent::msgId).distinct().count();
    try {
      // The deadline is for a stall, so that a slow machine fails no test.
      int handled = recorder.handledIds();
      while (handled < distinct) {
        int before = handled;
        handled = await("another message handled").until(recorder::handledIds, now -> now > before);
      }
    } catch (ConditionTimeoutException e) {
      throw new AssertionError("Stalled with " + Verdict.of(published, recorder.handled()), e);
    }
    return Verdict.of(published, recorder.handled());
  }

  synchronized Node launch(
      String id,
      Path jar,
      List<String> jvmOptions,
      Map<String, String> environment,
      Map<String, String> settings) {
    long earlier = nodes.stream().filter(node -> node.id().equals(id)).count();
    Path log = logs.resolve(id + (earlier == 0 ? "" : "." + (earlier + 1)) + ".log");
    Launch launch = new Launch(id, jar, jvmOptions, environment, settings, folder(id), log);
    Node node = scope.open(() -> new Node(launch));
    nodes.add(node);
    return node;
  }

  static Path sharedLog(String server) {
    Path log = LOGS.resolve(server + ".log");
    FileSystemUtils.deleteRecursively(log.toFile());
    return log;
  }

  /** The broker that all tests share, for those that need nothing else of the rig. */
  public static synchronized Broker sharedBroker() {
    if (sharedBroker == null) {
      sharedBroker = Broker.namedOrPrivate(SHARED, sharedLog("rabbitmq"));
    }
    return sharedBroker;
  }

  private void deleteTopics() {
    List<String> ids = nodes.stream().map(Node::id).distinct().toList();
    topics.forEach(name -> broker.deleteTopic(name, ids));
  }

  @Override
  public void beforeEach(ExtensionContext context) {
    String test = context.getRequiredTestMethod().getName();
    if (!context.getDisplayName().startsWith(test)) { // One case of a parameterized test.
      test += "-" + context.getDisplayName().replaceAll("\\D*(\\d*).*", "$1");
    }
    logs = LOGS.resolve(context.getRequiredTestClass().getSimpleName()).resolve(test);
    FileSystemUtils.deleteRecursively(logs.toFile());
    folder = scope.folder("nodes");
  }

  @Override
  public void afterEach(ExtensionContext context) {
    if (context.getExecutionException().isPresent()) {
      nodes.forEach(node -> System.err.println(node.process().tail()));
    }
    scope.close();
  }
}
