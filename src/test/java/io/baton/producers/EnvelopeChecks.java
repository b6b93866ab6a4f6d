package io.baton.producers;

import static io.baton.forms.Messages.gzip;
import static io.baton.forms.Messages.utf8;
import static io.baton.forms.Messages.withHeaders;
import static io.baton.producers.Flow.id;
import static io.baton.producers.Flow.json;
import static org.assertj.core.api.Assertions.assertThat;

import io.baton.demo.Call;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.zip.DeflaterOutputStream;

/** Headers and priorities, on a topic whose batches come from a header. */
final class EnvelopeChecks {
  private EnvelopeChecks() {}

  static void addTo(Stage stage) {
    stage
        .topic()
        .set("batch-no", "header:partitionKey")
        .check("CloudEvents' headers reach HTTP as ce-", EnvelopeChecks::cloudEvents)
        .check("compression that a header names is read", EnvelopeChecks::compression)
        .check("a missing key is counted, and logged at a bounded rate", EnvelopeChecks::unbatched)
        .check("priorities that the broker ranks apart are counted", EnvelopeChecks::priorities);
  }

  private static void cloudEvents(Flow topic) {
    for (String sign : List.of(":", "_")) {
      topic.publish(
          withHeaders(
              Map.of(
                  "partitionKey",
                  "events",
                  "cloudEvents" + sign + "id",
                  "id" + sign,
                  "cloudEvents" + sign + "type",
                  "com.shop.paid",
                  "a b",
                  "space",
                  "trace:é",
                  "colon")),
          "{'msgID':'event" + sign + "'}");
    }

    List<Call> calls = topic.expectBatch("events", "event:", "event_");
    assertThat(calls).map(call -> call.header("ce-id")).containsExactly("id:", "id_");
    assertThat(calls).map(call -> call.header("ce-type")).containsOnly("com.shop.paid");
    assertThat(calls).map(call -> call.header("a%20b")).containsOnly("space");
    assertThat(calls).map(call -> call.header("trace%3A%C3%A9")).containsOnly("colon");
    assertThat(calls.get(1).header("cloudEvents_id")).isEqualTo("id_");
  }

  private static void compression(Flow topic) throws IOException {
    ByteArrayOutputStream zlib = new ByteArrayOutputStream();
    try (OutputStream out = new DeflaterOutputStream(zlib)) {
      out.write(utf8(json("{'msgID':'zlib'}")));
    }
    List<byte[]> bodies = List.of(zlib.toByteArray(), gzip(utf8(json("{'msgID':'gzip'}"))));
    Map<String, String> headers =
        Map.of("partitionKey", "packed", "compression", "application/x-gzip");
    bodies.forEach(
        body -> topic.publish(withHeaders(headers).contentType("application/json"), body));

    List<Call> calls = topic.expectBatch("packed", "zlib", "gzip");
    assertThat(calls).map(Call::bytes).containsExactlyElementsOf(bodies);
    assertThat(calls).map(call -> call.header("compression")).containsOnly("application/x-gzip");
  }

  private static void unbatched(Flow topic) {
    List<String> msgIds = IntStream.range(0, 20).mapToObj(i -> "alone-" + i).toList();
    msgIds.forEach(msgId -> topic.publish(id(msgId), "{}"));

    assertThat(topic.awaitBatch(null, 20))
        .map(Call::msgId)
        .containsExactlyInAnyOrderElementsOf(msgIds);
    topic.awaitCount("unbatched", 20);
    topic.awaitWarning("batch-no");
    assertThat(topic.warnings()).filteredOn(line -> line.contains("batch-no")).hasSizeLessThan(4);
    assertThat(
            topic
                .stage()
                .jmx()
                .attribute(
                    "org.apache.camel:type=topics,name=\"" + topic.name() + "\",*", "Unbatched"))
        .isEqualTo(20L);
    assertThat(topic.stage().node().get("/actuator/prometheus").body().lines())
        .contains("baton_unbatched_total{topic=\"" + topic.name() + "\"} 20.0");
  }

  /** RabbitMQ 3 ranks none of these apart. Up to 4.2, it tells 9 from the rest, and then all. */
  private static void priorities(Flow topic) {
    Integer[] priorities = {null, 0, 9};
    for (int i = 0; i < priorities.length; i++) {
      Map<String, String> headers = Map.of("msgID", "ranked-" + i, "partitionKey", "ranked");
      topic.publish(withHeaders(headers).priority(priorities[i]), "{}");
      topic.awaitBatch("ranked", i + 1);
    }

    String version = topic.broker().version();
    int changes = version.startsWith("3.") ? 0 : version.matches("4\\.[012]\\..*") ? 1 : 2;
    topic.awaitCount("mixedPriorities", changes);
    if (changes > 0) {
      topic.awaitWarning("priorities");
    }
  }
}
