package io.baton.app;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.rabbitmq.client.AMQP.BasicProperties;
import io.baton.app.OtlpReceiver.Span;
import io.baton.demo.Call;
import io.baton.demo.Recorder;
import io.baton.rig.Node;
import io.baton.rig.Rig;
import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What docs/observing.md says, on one node, since its start is most of the cost. */
@Tag("all")
class ObservingIT {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final String TRACE = "0af7651916cd43dd8448eb211c80319c";
  private static final String PRODUCER = "b7ad6b7169203331";
  private static final String MSG_ID = "7 \"paid\" \\ é";
  private static final BasicProperties MESSAGE =
      new BasicProperties.Builder()
          .headers(
              Map.of(
                  "msgID", MSG_ID,
                  "batchNo", "7",
                  "traceparent", "00-" + TRACE + "-" + PRODUCER + "-01",
                  "tracestate", "shop=1",
                  "baggage", "b=2, a=1"))
          .build();

  @RegisterExtension final Rig rig = new Rig();

  @Test
  void aNodeFeedsTracesLogsAndTheBoard() throws IOException {
    Recorder handler = rig.recorder();
    handler.behave(call -> call.attempt() == 1 ? 500 : 200);
    OtlpReceiver collector = rig.scope().open(OtlpReceiver::new);
    String lists = rig.newTopic();
    Node node =
        rig.nodes()
            .handler(handler)
            .topic("retry.delay", "400ms")
            .set("baton.topics." + lists + ".handler", "log:lists")
            .set("baton.topics." + lists + ".per-call", 10)
            .set("management.otlp.tracing.endpoint", collector.url())
            .set("logging.structured.format.console", "ecs")
            .start("solo");

    rig.producer().publishRaw(MESSAGE, "paid".getBytes(UTF_8));
    rig.newProducer(lists).publishRaw(MESSAGE, "paid".getBytes(UTF_8));
    Rig.await("both handled")
        .until(() -> handler.handledIds() == 1 && node.log().contains("\"logger\":\"lists\""));
    boardAsksOnlyForWhatIsExported(node.get("/actuator/prometheus").body());
    node.stop(); // It sends the spans that it still holds.

    assertThat(collector.spans()).as("calls, and no probe or scrape").hasSize(3);
    attemptsContinueTheTrace(spansOf(collector, rig.topic()), handler.calls());
    Span list = spansOf(collector, lists).get(0);
    assertThat(list.linkedTraces()).containsExactly(TRACE);
    linesHaveFields(node.log(), lists, list);
  }

  private static List<Span> spansOf(OtlpReceiver collector, String topic) {
    return collector.spans().stream().filter(s -> s.name().equals("process " + topic)).toList();
  }

  private static void attemptsContinueTheTrace(List<Span> spans, List<Call> calls) {
    assertThat(spans)
        .extracting(Span::trace, Span::parent)
        .containsExactly(tuple(TRACE, PRODUCER), tuple(TRACE, PRODUCER));
    for (int i = 0; i < 2; i++) {
      Call call = calls.get(i);
      assertThat(call.header("traceparent"))
          .isEqualTo("00-" + TRACE + "-" + spans.get(i).id() + "-01");
      assertThat(call.header("tracestate")).isEqualTo("shop=1");
      assertThat(call.header("baggage")).isEqualTo("b=2, a=1");
      assertThat(spans.get(i).attributes())
          .containsEntry("messaging.message.id", MSG_ID)
          .containsEntry("baton.batch_no", "7")
          .containsEntry("baton.node", "solo")
          .containsEntry("baton.attempt", i + 1L)
          .containsEntry("baton.outcome", i == 0 ? "failed" : "handled");
    }
    assertThat(spans.get(0).error()).startsWith("HTTP 500");
    assertThat(spans.get(1).error()).isEmpty();
    Map<String, Object> second = spans.get(1).attributes();
    assertThat((long) second.get("baton.failing_ms")).as("the back-off").isGreaterThan(100);
    assertThat((long) second.get("baton.wait_ms"))
        .isBetween((long) second.get("baton.failing_ms"), 600_000L);
  }

  private void linesHaveFields(String log, String lists, Span list) throws IOException {
    List<JsonNode> lines = new ArrayList<>();
    for (String line : log.lines().filter(line -> line.startsWith("{")).toList()) {
      lines.add(JSON.readTree(line));
    }
    assertThat(lines)
        .filteredOn(line -> line.has("msgID"))
        .extracting(
            line -> line.at("/log/logger").asText(),
            line -> line.path("topic").asText(),
            line -> line.path("batchNo").asText(),
            line -> line.path("msgID").asText(),
            line -> line.path("spanId").asText())
        .containsExactlyInAnyOrder(
            tuple("io.baton.call.FailureRecorder", rig.topic(), "7", MSG_ID, ""),
            tuple("lists", lists, "7", MSG_ID, list.id()));
  }

  private static void boardAsksOnlyForWhatIsExported(String scrape) throws IOException {
    JsonNode board = JSON.readTree(new File("deploy/grafana.json"));
    List<String> queries = new ArrayList<>(board.findValuesAsText("expr"));
    queries.add(board.at("/templating/list/1/query").asText().replace(", topic)", ")"));
    // Without labels, ranges and functions, the names that remain are metrics.
    String names = String.join(" ", queries).replaceAll("\\{.*?}|\\[.*?]|\\w+ by \\(.*?\\)", " ");

    assertThat(matches("\\b[a-z]\\w*+(?!\\()", names))
        .contains("baton_waiting", "baton_call_seconds_bucket")
        .isSubsetOf(matches("(?m)^\\w+", scrape));
  }

  private static List<String> matches(String pattern, String text) {
    return Pattern.compile(pattern).matcher(text).results().map(MatchResult::group).toList();
  }
}
