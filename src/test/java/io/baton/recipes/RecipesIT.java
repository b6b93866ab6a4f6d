package io.baton.recipes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import io.baton.demo.Broker;
import io.baton.demo.Recorder;
import io.baton.rig.Node;
import io.baton.rig.NodePlan;
import io.baton.rig.Rig;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.function.ThrowingConsumer;

/**
 * Every recipe of docs/recipes.md, on one node that runs with the page's own YAML. The broker is
 * private, since it needs the MQTT plugin and the page's names are not unique to a run.
 */
@Tag("all")
class RecipesIT {
  @RegisterExtension final Rig rig = new Rig();

  @TestFactory
  Stream<DynamicTest> recipes() throws Exception {
    Broker broker = rig.stoppedBroker();
    Optional<Integer> mqttPort = broker.enableMqtt();
    DebeziumCheck debezium = DebeziumCheck.begin(rig);
    broker.start();
    // Celery's producers have declared their queue before Baton comes.
    broker.withChannel(channel -> channel.queueDeclare("celery", true, false, false, null));

    Map<String, ThrowingConsumer<Recipe>> checks = new LinkedHashMap<>();
    checks.put("spring", SpringChecks::template);
    checks.put("spring-packs", SpringChecks::batchingTemplate);
    checks.put("cloud-stream", recipe -> SpringChecks.cloudStream(rig, recipe));
    checks.put("masstransit", FrameworkChecks::massTransit);
    checks.put("nservicebus", FrameworkChecks::nServiceBus);
    checks.put("celery", FrameworkChecks::celery);
    checks.put("events-structured", ProtocolChecks::structuredEvents);
    checks.put("events-binary", ProtocolChecks::binaryEvents);
    checks.put("debezium", debezium::check);
    checks.put("canal", BinlogChecks::canal);
    checks.put("maxwell", BinlogChecks::maxwell);
    checks.put("mqtt", recipe -> ProtocolChecks.mqtt(recipe, mqttPort));
    checks.put("amqp10", ProtocolChecks::amqp10);

    Map<String, Recipe> recipes = startNode(Page.read());
    assertThat(recipes.keySet()).as("the page's topics").isEqualTo(checks.keySet());
    return checks.keySet().stream()
        .map(topic -> dynamicTest(topic, () -> checks.get(topic).accept(recipes.get(topic))));
  }

  private Map<String, Recipe> startNode(Page page) throws Exception {
    page.install(rig.folder("solo"));
    NodePlan plan = rig.nodes();
    Map<String, Recorder> handlers = new HashMap<>();
    for (String topic : page.topics().keySet()) {
      handlers.put(topic, rig.newRecorder());
      plan.set("baton.topics." + topic + ".handler", handlers.get(topic).url());
    }
    Node node = plan.start("solo");

    Map<String, Recipe> recipes = new HashMap<>();
    page.topics()
        .forEach(
            (topic, settings) ->
                recipes.put(
                    topic, new Recipe(topic, settings, rig.broker(), node, handlers.get(topic))));
    return recipes;
  }
}
