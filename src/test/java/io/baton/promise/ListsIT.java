package io.baton.promise;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.baton.demo.Loopback;
import io.baton.demo.Producer;
import io.baton.demo.Sent;
import io.baton.rig.Node;
import io.baton.rig.NodePlan;
import io.baton.rig.Rig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Topics with per-call, for each kind of handler under each strategy, in one node of 256 MB. */
@Tag("all")
class ListsIT {
  private static final String BAD = "order-3-77";

  private static final String LISTENERS =
      """
      package com.example;

      import io.baton.api.*;
      import java.util.List;
      import org.springframework.web.client.RestTemplate;

      public record Lists(org.springframework.core.env.Environment settings) {
        @BatonListener("${listener.claim}") void a(List<BatonMessage> all) { post("claim", all); }
        @BatonListener("${listener.pinned}") void b(List<BatonMessage> all) { post("pinned", all); }
        @BatonListener("${listener.lowest-ip}") void c(List<BatonMessage> all) { post("lowest-ip", all); }

        void post(String strategy, List<BatonMessage> all) {
          String topic = settings.getProperty("listener." + strategy);
          new RestTemplate().postForLocation(settings.getProperty("service") + topic, all);
        }
      }
      """;

  private static final String ROUTE =
      """
      - route:
          from:
            uri: direct:%1$s
            steps:
              - marshal: { json: {} }
              - to: "{{service}}%1$s"
      """;

  @RegisterExtension final Rig rig = new Rig();

  /** By topic, the ids of each call that has succeeded. */
  private final Map<String, List<List<String>>> calls = new ConcurrentHashMap<>();

  private final Map<String, String> names = new LinkedHashMap<>();

  @Test
  void oneBadMessageAmong500CostsOnlyItselfAndLargeBodiesPass() throws IOException {
    HttpServer server = HttpServer.create(Loopback.address(0), 100);
    server.createContext("/", this::serve);
    server.start();
    rig.scope().onClose(() -> server.stop(0));
    String service = "http://" + Loopback.HOST + ":" + server.getAddress().getPort() + "/";
    Node node = plan(service).start("a");

    List<Sent> messages = Sent.orders(5, 1, 100);
    for (String topic : names.keySet()) {
      Api api = new Api(node, topic);
      api.post("/pause");
      rig.newProducer(topic).publish(messages);
      api.awaitCount("waiting", 500);
      api.post("/resume");
    }
    names.forEach(
        (topic, name) -> {
          Rig.await("499 handled by " + name).until(() -> handled(topic).size() >= 499);
          for (int batch = 1; batch <= 5; batch++) {
            String start = "order-" + batch + "-";
            assertThat(handled(topic).stream().filter(id -> id.startsWith(start)))
                .as(name)
                .isEqualTo(
                    messages.stream()
                        .map(Sent::msgId)
                        .filter(id -> id.startsWith(start) && !id.equals(BAD))
                        .toList());
          }
          assertThat(calls.get(topic)).as(name).hasSizeLessThan(250);
          Rig.await("one dead for " + name)
              .until(() -> node.get("/api/topics/" + topic).body().contains("\"dead\":1,"));
        });

    String topic = names.keySet().iterator().next();
    Producer producer = rig.newProducer(topic);
    byte[] body = new byte[16 << 20];
    new Random(1).nextBytes(body);
    for (int i = 0; i < 6; i++) {
      producer.publishRaw(Producer.properties(Sent.step("large-" + i % 3, i)), body);
    }
    Rig.await("the large ones handled").until(() -> handled(topic).size() == 505);
    assertThat(calls.get(topic)).filteredOn(ids -> ids.get(0).startsWith("large")).hasSize(6);
  }

  private NodePlan plan(String service) throws IOException {
    Path folder = rig.scope().folder("beans");
    Path source = Files.writeString(folder.resolve("Lists.java"), LISTENERS);
    String[] arguments = {"-proc:none", "-d", folder.toString(), source.toString()};
    assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, arguments)).isZero();
    NodePlan plan =
        rig.nodes()
            .asShipped()
            .ledger(rig.postgres())
            .heap("256m")
            .jvmOption("-XX:+ExitOnOutOfMemoryError")
            .set("baton.management-url", rig.broker().managementUrl().orElseThrow())
            .jvmOption("-XX:TieredStopAtLevel=1")
            .jvmOption("-Dloader.path=" + folder)
            .set("spring.main.sources", "com.example.Lists")
            .set("baton.routes", folder)
            .set("baton.node.ip", "10.0.0.1")
            .set("service", service);
    for (String strategy : List.of("claim", "pinned", "lowest-ip")) {
      for (String kind : List.of("http", "route", "listener")) {
        String topic = rig.newTopic();
        String at = "baton.topics." + topic + ".";
        names.put(topic, kind + " under " + strategy);
        calls.put(topic, new CopyOnWriteArrayList<>());
        plan.set(at + "strategy", strategy)
            .set(at + "per-call", 500)
            .set(at + "retry.attempts", 1)
            .set(at + "on-exhausted", "dead-letter");
        if (strategy.equals("pinned")) {
          plan.set(at + "pinned-ip", "10.0.0.1");
        }
        switch (kind) {
          case "http" -> plan.set(at + "handler", service + topic);
          case "route" ->
              Files.writeString(folder.resolve(topic + ".yaml"), ROUTE.formatted(topic));
          default -> plan.set("listener." + strategy, topic);
        }
      }
    }
    return plan;
  }

  private void serve(HttpExchange request) throws IOException {
    List<String> ids = new ArrayList<>();
    try (request;
        JsonParser json = new JsonFactory().createParser(request.getRequestBody())) {
      json.disable(JsonParser.Feature.AUTO_CLOSE_SOURCE);
      while (json.nextToken() != null) {
        if (json.getParsingContext().getNestingDepth() == 2 && "msgID".equals(json.currentName())) {
          ids.add(json.nextTextValue());
        }
      }
      if (!ids.contains(BAD)) {
        calls.get(request.getRequestURI().getPath().substring(1)).add(ids);
      }
      request.sendResponseHeaders(ids.contains(BAD) ? 500 : 204, -1);
    }
  }

  private List<String> handled(String topic) {
    return calls.get(topic).stream().flatMap(List::stream).toList();
  }
}
