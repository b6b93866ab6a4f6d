package io.baton.producers;

import static io.baton.producers.OnwardChecks.awaitError;
import static io.baton.producers.OnwardChecks.retrying;
import static org.assertj.core.api.Assertions.assertThat;

import io.baton.demo.Database;
import io.baton.demo.Sent;
import io.baton.rig.NodePlan;
import io.baton.rig.Rig;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Promise 8, on one node that runs the shipped jar with Resilience4j on its loader.path. */
class HandledMeansDoneIT {
  @RegisterExtension final Rig rig = new Rig();

  @TestFactory
  Stream<DynamicTest> oneNode() throws IOException {
    Path routes = rig.scope().folder("routes");
    Files.copy(Path.of("src/test/resources/onward/routes.yaml"), routes.resolve("routes.yaml"));
    Database ledger = rig.postgres();
    NodePlan plan =
        rig.nodes()
            .ledger(ledger)
            .set("baton.routes", routes)
            .asShipped()
            .jvmOption("-XX:TieredStopAtLevel=1")
            .jvmOption("-Dloader.path=" + resilience4j());
    Stage stage = new Stage(rig, plan);

    OnwardChecks.addTo(stage, routes);
    breaker(stage);
    aggregate(stage);
    sql(stage, routes, ledger);
    return stage.run(plan.start("solo"));
  }

  private static void breaker(Stage stage) {
    Flow guarded = retrying(stage, "direct:breaker");
    stage.plan().set("breaker.url", guarded.recorder().url());
    guarded.check(
        "an open circuit fails the call, and the messages arrive once it has closed",
        topic -> {
          topic.recorder().behave(call -> 503);
          topic.subject().producer().publish(Sent.orders(1, 1, 3));
          awaitError(topic, "order-1-1", "CallNotPermittedException");
          topic.recorder().behave(call -> 200);
          topic.expectBatch("order-1", "order-1-1", "order-1-2", "order-1-3");
        });
  }

  private static void aggregate(Stage stage) {
    stage
        .topic()
        .set("handler", "direct:aggregate")
        .check(
            "the start warns of aggregate",
            topic ->
                assertThat(topic.warnings())
                    .filteredOn(line -> line.contains("lost work"))
                    .singleElement()
                    .asString()
                    .contains("aggregate (", "routes.yaml, line 16)", "per-call"));
  }

  private static void sql(Stage stage, Path routes, Database ledger) throws IOException {
    String example =
        Files.readString(
            Files.copy(Path.of("routes/examples/sql.yaml"), routes.resolve("sql.yaml")));
    ledger.execute(example.replaceFirst("(?s).*(CREATE TABLE [^\n]*).*", "$1"));
    Flow stock = retrying(stage, "direct:stock-then-service").set("transactional", true);
    stage.plan().set("stock.url", stock.recorder().url());
    stock.check(
        "the example reads JSON, and its SQL rolls back and commits with the call",
        topic -> {
          topic.fail("s-1");
          topic.publish(Flow.id("s-1"), "{'item':{'sku':'it`s ${body}'},'quantity':3}");
          awaitError(topic, "s-1", "500");
          assertThat(ledger.number("SELECT COUNT(*) FROM stock_moves")).isZero();

          topic.fail();
          topic.awaitState("s-1", "handled");
          assertThat(
                  ledger.number("SELECT SUM(quantity) FROM stock_moves WHERE sku = 'it`s ${body}'"))
              .isEqualTo(3);
        });
  }

  private static String resilience4j() {
    return Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
        .filter(jar -> Path.of(jar).getFileName().toString().matches(".*(resilience4j|vavr).*"))
        .collect(Collectors.joining(","));
  }
}
