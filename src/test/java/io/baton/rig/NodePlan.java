package io.baton.rig;

import io.baton.demo.Broker;
import io.baton.demo.Database;
import io.baton.demo.Recorder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Settings from which a test starts any number of nodes. */
public final class NodePlan {
  private final Rig rig;
  private final Map<String, String> settings = new HashMap<>();
  private final List<String> jvmOptions = new ArrayList<>();
  private boolean quickStart = true;

  NodePlan(Rig rig, Broker broker) {
    this.rig = rig;
    settings.putAll(broker.settings());
  }

  /** Without this, a node keeps its ledger in its own folder. */
  public NodePlan ledger(Database database) {
    settings.putAll(database.settings());
    return this;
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

  /**
   * Runs the jar itself with the JVM's defaults: slower to start, but right for measuring, and the
   * only way that honours {@code loader.path}.
   */
  public NodePlan asShipped() {
    quickStart = false;
    return this;
  }

  /** Starts a node and does not wait. One with an earlier node's id gets that node's folder. */
  public Node launch(String id) {
    List<String> options = new ArrayList<>(quickStart ? QuickJar.jvmOptions() : List.of());
    options.addAll(jvmOptions);
    return rig.launch(id, quickStart ? QuickJar.path() : Rig.JAR, options, Map.copyOf(settings));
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
