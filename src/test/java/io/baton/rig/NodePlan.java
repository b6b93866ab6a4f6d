package io.baton.rig;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.baton.demo.Broker;
import io.baton.demo.Database;
import io.baton.demo.Loopback;
import io.baton.demo.NodeProcess;
import io.baton.demo.Recorder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Settings from which a test starts any number of nodes. */
public final class NodePlan {
  private static final Pattern SERVER_URL = Pattern.compile("(.*?//)([^/:]+):(\\d+)(/.*)");

  private final Rig rig;
  private final Map<String, String> settings = new HashMap<>();
  private final List<String> jvmOptions = new ArrayList<>();
  private final Map<String, String> environment = new HashMap<>();
  private boolean quickStart = true;
  private Path otherJar;

  NodePlan(Rig rig, Broker broker) {
    this.rig = rig;
    settings.putAll(broker.settings());
  }

  /** Without this, a node keeps its ledger in its own folder. */
  public NodePlan ledger(Database database) {
    settings.putAll(database.settings());
    return this;
  }

  /** A plan with the same settings, for a node that is to differ. */
  public NodePlan copy() {
    NodePlan copy = new NodePlan(rig, rig.broker());
    copy.settings.putAll(settings);
    copy.jvmOptions.addAll(jvmOptions);
    copy.environment.putAll(environment);
    copy.quickStart = quickStart;
    copy.otherJar = otherJar;
    return copy;
  }

  /** Puts a new proxy between this plan's nodes and their broker. */
  public TcpProxy proxyBroker() {
    TcpProxy proxy =
        proxy(settings.get("spring.rabbitmq.host"), settings.get("spring.rabbitmq.port"));
    set("spring.rabbitmq.port", proxy.port());
    return proxy;
  }

  /** Gives this plan's nodes the addresses of these brokers, each through a new proxy. */
  public List<TcpProxy> proxyBrokers(List<Broker> members) {
    List<TcpProxy> proxies =
        members.stream()
            .map(Broker::settings)
            .map(at -> proxy(at.get("spring.rabbitmq.host"), at.get("spring.rabbitmq.port")))
            .toList();
    List<String> addresses = proxies.stream().map(p -> Loopback.HOST + ":" + p.port()).toList();
    set("spring.rabbitmq.addresses", String.join(",", addresses));
    return proxies;
  }

  /** Puts a new proxy between this plan's nodes and the server of their {@link #ledger}. */
  public TcpProxy proxyLedger() {
    Matcher url = SERVER_URL.matcher(settings.getOrDefault("spring.datasource.url", ""));
    assumeTrue(url.matches(), "Only a database URL with a host and a port can be proxied.");
    TcpProxy proxy = proxy(url.group(2), url.group(3));
    set("spring.datasource.url", url.group(1) + url.group(2) + ":" + proxy.port() + url.group(4));
    return proxy;
  }

  private TcpProxy proxy(String host, String port) {
    assumeTrue(
        host.equals(Loopback.HOST) || host.equals("localhost"),
        "Only a server on loopback can be proxied.");
    return rig.scope().open(() -> new TcpProxy(Integer.parseInt(port)));
  }

  public NodePlan handler(Recorder recorder) {
    return topic("handler", recorder.url());
  }

  /** Sets {@code baton.topics.<the test's topic>.<name>}. */
  public NodePlan topic(String name, Object value) {
    return set("baton.topics." + rig.topic() + "." + name, value);
  }

  public NodePlan set(String name, Object value) {
    settings.put(name, value.toString());
    return this;
  }

  /** The largest heap, such as {@code 256m}. */
  public NodePlan heap(String size) {
    return jvmOption("-Xmx" + size);
  }

  public NodePlan jvmOption(String option) {
    jvmOptions.add(option);
    return this;
  }

  public NodePlan environment(Map<String, String> variables) {
    environment.putAll(variables);
    return this;
  }

  /** Runs an application that has Baton as a library. It must be this one class. */
  public NodePlan application(Class<?> main) {
    return jar(QuickJar.application(main, rig.scope().folder("application")));
  }

  /**
   * Runs the jar itself with the JVM's defaults: slower to start, but right for measuring, and the
   * only way that honours {@code loader.path}.
   */
  public NodePlan asShipped() {
    quickStart = false;
    return this;
  }

  /** Runs another build than today's, such as a release. */
  public NodePlan jar(Path jar) {
    otherJar = jar;
    return this;
  }

  /** Starts a node and does not wait. One with an earlier node's id gets that node's folder. */
  public Node launch(String id) {
    if (otherJar != null) { // QuickJar's class archive fits today's jar only.
      return launch(id, otherJar, quickStart ? NodeProcess.QUICK_START : List.of());
    }
    if (jvmOptions.stream().anyMatch(option -> option.startsWith("-javaagent:"))) {
      // Java 17 can crash when an agent is shown a class from the archive.
      return launch(id, QuickJar.path(), NodeProcess.QUICK_START);
    }
    return quickStart
        ? launch(id, QuickJar.path(), QuickJar.jvmOptions())
        : launch(id, Rig.JAR, List.of());
  }

  private Node launch(String id, Path jar, List<String> startOptions) {
    List<String> options = new ArrayList<>(startOptions);
    options.addAll(jvmOptions);
    return rig.launch(id, jar, options, Map.copyOf(environment), Map.copyOf(settings));
  }

  /** Starts a node, and returns when it is ready. */
  public Node start(String id) {
    return launch(id).awaitReady();
  }

  /** Starts nodes side by side, and returns when all are ready. */
  public List<Node> startAll(String... ids) {
    List<Node> nodes = Arrays.stream(ids).map(this::launch).toList();
    nodes.forEach(Node::awaitReady);
    return nodes;
  }
}
