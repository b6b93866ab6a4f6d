package io.baton.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.Channel;
import io.baton.demo.Producer;
import io.baton.demo.Sent;
import io.baton.rig.Jmx;
import io.baton.rig.Node;
import io.baton.rig.NodePlan;
import io.baton.rig.Rig;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import javax.management.JMX;
import javax.management.ObjectName;

/**
 * One topic of shipped nodes, which stay up and warm between runs.
 *
 * @param idsInBody whether its messages have their ids in JSON, and not in headers
 */
record BatonDrainer(String topic, List<Attached> nodes, boolean idsInBody) implements Drainer {
  /** A node, with JMX connected. */
  record Attached(Node node, Jmx jmx, ProbeMBean probe) {
    static Attached start(Rig rig, NodePlan plan, String id) throws Exception {
      Node node = plan.start(id);
      Jmx jmx = rig.scope().open(node::jmx);
      return new Attached(
          node, jmx, JMX.newMBeanProxy(jmx.server(), new ObjectName(Probe.NAME), ProbeMBean.class));
    }

    /** For a topic whose handler is in another process. */
    Attached withProbe(ProbeMBean other) {
      return new Attached(node, jmx, other);
    }

    Duration cpu() {
      return ProcessHandle.of(node.process().pid())
          .orElseThrow()
          .info()
          .totalCpuDuration()
          .orElseThrow();
    }
  }

  /** Nodes that have the probe as a bean, and no topic yet. */
  static NodePlan plan(Rig rig) throws IOException {
    return plan(rig, "");
  }

  /** An application with a listener for the topic, and with Baton as its guest. */
  static NodePlan application(Rig rig, Class<?> main, String topic) throws IOException {
    return plan(rig)
        .jvmOption("-Dloader.main=" + main.getName())
        .set("topic", topic)
        .set("spring.flyway.enabled", false)
        .set("management.endpoint.health.probes.enabled", true)
        .set("management.endpoint.health.group.readiness.include", "baton");
  }

  static NodePlan plan(Rig rig, String routes) throws IOException {
    Path folder = rig.scope().folder("probe");
    for (Class<?> type :
        List.of(Probe.class, ProbeMBean.class, ListenerHost.class, InsertingHost.class)) {
      Path file = folder.resolve(type.getName().replace('.', '/') + ".class");
      Files.createDirectories(file.getParent());
      try (InputStream in = type.getResourceAsStream(type.getSimpleName() + ".class")) {
        Files.copy(in, file);
      }
    }
    Files.writeString(
        folder.resolve("probe.yaml"),
        "- beans: [{name: probe, type: "
            + Probe.class.getName()
            + ", factoryMethod: registered}]\n"
            + routes);
    NodePlan plan =
        rig.nodes().asShipped().jvmOption("-Dloader.path=" + folder).set("baton.routes", folder);
    // For a profiler.
    Stream.of(System.getProperty("bench.jvm", "").split(" +"))
        .filter(option -> !option.isEmpty())
        .forEach(plan::jvmOption);
    return plan;
  }

  /** Adds a topic, with settings as pairs of name and value. */
  static String topic(Rig rig, NodePlan plan, String... settings) {
    String topic = rig.newTopic();
    plan.set("baton.topics." + topic + ".handler", "bean:probe?scope=Singleton");
    for (int i = 0; i < settings.length; i += 2) {
      plan.set("baton.topics." + topic + "." + settings[i], settings[i + 1]);
    }
    return topic;
  }

  /** It consumes nothing until it is started. */
  static BatonDrainer of(String topic, Attached... nodes) {
    BatonDrainer drainer = new BatonDrainer(topic, List.of(nodes), false);
    drainer.stop();
    return drainer;
  }

  @Override
  public List<ProbeMBean> probes() {
    return nodes.stream().map(Attached::probe).toList();
  }

  @Override
  public String queue(Sent message) {
    return "baton." + topic + ".in";
  }

  BatonDrainer withIdsInBody() {
    return new BatonDrainer(topic, nodes, true);
  }

  /** Through the exchange, since Baton notes that and the routing key on each message. */
  @Override
  public void send(Channel channel, Sent message) throws IOException {
    if (!idsInBody) {
      channel.basicPublish(topic, topic, Producer.properties(message), Load.BODY);
      return;
    }
    String ids =
        "{\"id\":\""
            + message.msgId()
            + "\",\"tenant\":\"acme\",\"order\":\""
            + message.batchNo()
            + "\",\"text\":\"";
    String body = ids + "x".repeat(Load.BODY.length - ids.length() - 2) + "\"}";
    channel.basicPublish(
        topic,
        topic,
        new BasicProperties.Builder().deliveryMode(2).messageId(message.msgId()).build(),
        body.getBytes(UTF_8));
  }

  @Override
  public void start() {
    nodes.forEach(node -> node.jmx().operateRoute("baton." + topic + ".intake", "start"));
  }

  @Override
  public void stop() {
    Rig.await("every finish recorded").until(() -> count("Waiting") == 0);
    stopIntake();
  }

  void stopIntake() {
    nodes.forEach(node -> node.jmx().operateRoute("baton." + topic + ".intake", "stop"));
  }

  long count(String name) {
    return (long)
        nodes.get(0).jmx().attribute("org.apache.camel:type=topics,name=\"" + topic + "\",*", name);
  }

  void order(String call) {
    assertThat(nodes.get(0).node().post("/api/topics/" + topic + "/" + call).statusCode())
        .isEqualTo(200);
  }
}
