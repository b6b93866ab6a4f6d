package io.baton.promise;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.baton.demo.Call;
import io.baton.demo.Sent;
import io.baton.demo.Verdict;
import io.baton.rig.Jmx;
import io.baton.rig.Node;
import io.baton.rig.Rig;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import javax.management.JMException;
import javax.management.MBeanAttributeInfo;
import javax.management.MBeanOperationInfo;
import javax.management.MBeanServerConnection;
import javax.management.ObjectName;
import javax.management.openmbean.CompositeData;
import javax.management.openmbean.TabularData;

/** What an operator does in JConsole, on the first node, and reads in the metrics and logs. */
record JmxOperator(TestTopic topic, List<Node> nodes) {
  static final String SECRET = "hush-7c1e";

  private static final List<String> ODD = List.of("<img src=x onerror=alert(1)>", "a/b?c", "订单-1");

  /** The topic's parked batches must not be tried again by themselves. */
  void operates() throws Exception {
    try (Jmx jmx = nodes.get(0).jmx()) {
      findsAndFreesParkedBatches(jmx);
      pausesEveryNode(jmx);
      stopsAndSuspendsRoutesUnderTraffic(jmx);
      seesNoSecret(jmx.server());
    }
  }

  private void findsAndFreesParkedBatches(Jmx jmx) throws Exception {
    Api api = new Api(nodes.get(1), topic.name());
    topic.recorder().behave(call -> 422);
    topic.producer().publish(ODD.stream().map(id -> new Sent(id, id, "{}")).toList());
    api.awaitCount("parked", 3);

    assertThat(rows(jmx, "ParkedBatches"))
        .allMatch(row -> row.get("error").toString().contains("HTTP 422"))
        .map(row -> row.get("batchNo"))
        .containsExactlyInAnyOrderElementsOf(ODD);
    assertThat(rows(jmx, "Nodes")).map(row -> row.get("id")).containsExactlyInAnyOrder("a", "b");
    assertThat(jmx.attribute(bean(), "Waiting")).isEqualTo(3L);
    assertThat((double) jmx.attribute(bean(), "OldestWaitingSeconds")).isBetween(0.001, 120.0);
    Rig.await("the scrape").until(() -> metric("baton_parked{").equals(List.of(3.0, 3.0)));
    assertThat(
            metric("baton_call_seconds_count{outcome=\"failed\",").stream()
                .mapToDouble(n -> n)
                .sum())
        .isEqualTo(3);
    assertThat(nodes.stream().mapToLong(this::failedExchanges).sum()).isEqualTo(3);
    assertThat(ownedBatches(api)).containsExactlyInAnyOrderElementsOf(ODD);
    assertThat(nodes.get(0).log() + nodes.get(1).log())
        .contains("topic=" + topic.name() + " batchNo=\"a/b?c\" msgID=\"a/b?c\"")
        .doesNotContain("\tat ");
    assertThatThrownBy(() -> invoke(jmx, "skip", "a/b?c", "another"))
        .rootCause()
        .isExactlyInstanceOf(IllegalStateException.class)
        .hasMessageContaining("only the head");

    topic.recorder().behave(call -> 200);
    invoke(jmx, "retry", ODD.get(0));
    for (String id : ODD.subList(1, 3)) {
      invoke(jmx, "skip", id, id);
    }
    api.awaitCount("dead", 2);
    assertThat(invoke(jmx, "redrive", "订单-1")).isEqualTo(1);
    assertThat(invoke(jmx, "redriveAll")).isEqualTo(1);
    api.awaitCount("handled", 3);
    for (String id : ODD) {
      assertThat(invoke(jmx, "message", id)).asString().contains(id, "\"handled\"");
    }
    assertThat(jmx.attribute(bean(), "Parked")).isEqualTo(0L);
  }

  private void pausesEveryNode(Jmx jmx) throws Exception {
    Api api = new Api(nodes.get(1), topic.name());
    topic.producer().publish(Sent.orders(10, 1, 20));
    invoke(jmx, "pause");
    int calls = topic.recorder().calls().size();
    long handled = api.count("handled");
    topic.producer().publish(Sent.orders(10, 21, 25));

    api.awaitCount("waiting", 3 + 250 - handled);
    assertThat(api.read("").path("paused").asBoolean()).isTrue();
    assertThat(ownedBatches(api)).isEmpty();
    assertThat(topic.recorder().calls()).hasSize(calls);

    assertThat(api.post("/resume").statusCode()).isEqualTo(200);
    api.awaitCount("waiting", 0);
    assertOrdersAreClean();
  }

  private void stopsAndSuspendsRoutesUnderTraffic(Jmx jmx) throws Exception {
    int step = 25;
    try (Jmx other = nodes.get(1).jmx()) {
      for (String route : List.of("intake", "ingress", "dispatch", "delivery")) {
        for (String[] order : new String[][] {{"suspend", "resume"}, {"stop", "start"}}) {
          topic.producer().publish(Sent.orders(10, step + 1, step += 5));
          List.of(jmx, other).forEach(node -> node.operateRoute(topic.id(route), order[0]));
          topic.producer().publish(Sent.orders(10, step + 1, step += 5));
          List.of(jmx, other).forEach(node -> node.operateRoute(topic.id(route), order[1]));
        }
      }
    }
    new Api(nodes.get(1), topic.name()).awaitCount("handled", 3 + 10L * step);
    assertOrdersAreClean();
    ObjectName handler =
        jmx.only("org.apache.camel:type=processors,name=\"" + topic.id("handler") + "\",*");
    assertThatThrownBy(() -> jmx.server().invoke(handler, "disable", null, null))
        .rootCause()
        .hasMessageContaining("Pause the topic");
  }

  private void assertOrdersAreClean() {
    Verdict verdict =
        Verdict.of(
            topic.producer().confirmed().stream()
                .filter(sent -> !ODD.contains(sent.msgId()))
                .toList(),
            topic.recorder().handled().stream()
                .filter(success -> !ODD.contains(success.call().msgId()))
                .toList());
    assertThat(verdict).matches(Verdict::isClean);
    assertThat(topic.recorder().calls())
        .map(Call::attempt)
        .filteredOn(attempt -> attempt > 1)
        .as("only the one retry")
        .hasSize(1);
  }

  /** The secret is in the flags, as an option of this topic's handler that Camel does not know. */
  private void seesNoSecret(MBeanServerConnection server) throws Exception {
    StringBuilder seen = new StringBuilder();
    for (ObjectName name : server.queryNames(null, null)) {
      seen.append(name).append('\n');
      String[] attributes =
          Stream.of(server.getMBeanInfo(name).getAttributes())
              .filter(
                  attribute ->
                      attribute.getType().matches("java\\.lang\\.String|\\[Ljava.*|.*openmbean.*"))
              .map(MBeanAttributeInfo::getName)
              .toArray(String[]::new);
      server
          .getAttributes(name, attributes)
          .asList()
          .forEach(
              attribute ->
                  seen.append(name)
                      .append(attribute.getName())
                      .append(Arrays.deepToString(new Object[] {attribute.getValue()}))
                      .append('\n'));
      for (MBeanOperationInfo operation : server.getMBeanInfo(name).getOperations()) {
        if (operation.getName().matches("getEndpointUri|listEndpoints|extendedInformation")
            && operation.getSignature().length == 0) {
          seen.append(server.invoke(name, operation.getName(), null, null)).append('\n');
        }
      }
    }
    Stream.of(
            "/actuator/prometheus",
            "/actuator/health",
            "/api/topics/" + topic.name() + "/message?msgID=a/b?c")
        .forEach(path -> seen.append(nodes.get(0).get(path).body()));
    nodes.forEach(node -> seen.append(node.log()));
    assertThat(seen).contains("sig=***");
    assertThat(seen.toString().lines().filter(line -> line.contains(SECRET))).isEmpty();
  }

  private List<String> ownedBatches(Api api) {
    return api.read("/nodes").findValuesAsText("id").stream()
        .flatMap(id -> api.read("/batches?owner=" + id).findValuesAsText("batchNo").stream())
        .distinct()
        .toList();
  }

  private long failedExchanges(Node node) {
    try (Jmx jmx = node.jmx()) {
      return jmx.route(topic.id("delivery"), "ExchangesFailed");
    }
  }

  private List<Double> metric(String start) {
    return nodes.stream()
        .flatMap(node -> node.get("/actuator/prometheus").body().lines())
        .filter(line -> line.startsWith(start + "topic=\"" + topic.name()))
        .map(line -> Double.valueOf(line.substring(line.lastIndexOf(' '))))
        .toList();
  }

  private String bean() {
    return "org.apache.camel:type=topics,name=\"" + topic.name() + "\",*";
  }

  private List<CompositeData> rows(Jmx jmx, String attribute) {
    return ((TabularData) jmx.attribute(bean(), attribute))
        .values().stream().map(CompositeData.class::cast).toList();
  }

  private Object invoke(Jmx jmx, String operation, String... arguments)
      throws IOException, JMException {
    String[] signature =
        Stream.of(arguments).map(text -> String.class.getName()).toArray(String[]::new);
    return jmx.server().invoke(jmx.only(bean()), operation, arguments, signature);
  }
}
