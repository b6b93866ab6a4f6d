package io.baton.producers;

import static io.baton.forms.Messages.gzip;
import static io.baton.forms.Messages.gzipPadded;
import static io.baton.forms.Messages.ids;
import static io.baton.forms.Messages.utf8;
import static io.baton.forms.Messages.withHeaders;
import static io.baton.producers.Flow.id;
import static io.baton.producers.Flow.json;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.rabbitmq.client.AMQP.BasicProperties;
import io.baton.producers.Flow.Dead;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** XML and arrays on either side of each limit, for a node with a small heap. */
public final class BombChecks {
  private static final int MIB = 1 << 20;

  private BombChecks() {}

  /** The elements go to no recorder, since an HTTP call for each would take most of the time. */
  public static void addTo(Stage stage) {
    stage
        .topic()
        .set("msg-id", "xpath:/order/@id")
        .set("batch-no", "header:batchNo")
        .check("XML past a limit is refused", BombChecks::xmlPast)
        .check("XML just inside the limits is handled", BombChecks::xmlInside)
        .check("many documents that inflate to the limit are handled", BombChecks::manyDocuments);
    stage
        .topic()
        .set("split", "json:")
        .set("handler", "log:elements?level=OFF")
        .check("an array past a limit is refused whole", BombChecks::arraysPast)
        .check(
            "arrays just inside the limits are split, however many wait", BombChecks::arraysInside);
  }

  private static String order(String msgId, String content) {
    return "<order id='" + msgId + "'>" + content + "</order>";
  }

  private static String ofLength(String msgId, int length) {
    return order(msgId, "a".repeat(length - order(msgId, "").length()));
  }

  private static String ofDepth(String msgId, int levels) {
    return order(msgId, "<a>".repeat(levels - 1) + "</a>".repeat(levels - 1));
  }

  /** The root and its id are two of them. */
  private static String ofNodes(String msgId, int elementsAndAttributes) {
    int rest = elementsAndAttributes - 2;
    return order(msgId, "<a b='c'/>".repeat(rest / 2) + "<a/>".repeat(rest % 2));
  }

  private static BasicProperties.Builder batch(String batchNo) {
    return withHeaders(Map.of("batchNo", batchNo));
  }

  private static void xmlPast(Flow topic) {
    String entities =
        IntStream.range(1, 10)
            .mapToObj(i -> "<!ENTITY e%d '%s'>".formatted(i, ("&e" + (i - 1) + ";").repeat(10)))
            .collect(Collectors.joining("", "<!DOCTYPE order [<!ENTITY e0 'ha'>", "]>"));
    topic.publish(batch("past"), order("first", ""));
    topic.publish(batch("past"), ofLength("long", 4 * MIB + 1));
    topic.publish(batch("past").contentEncoding("gzip"), gzipPadded("<order id='", 300, "'/>"));
    topic.publish(batch("past"), ofDepth("deep", 101));
    topic.publish(batch("past"), ofDepth("deeper", 500_000));
    topic.publish(batch("past"), ofNodes("wide", 100_001));
    topic.publish(batch("past"), entities + order("laughs", "&e9;"));
    topic.publish(batch("past"), order("last", ""));

    topic.expectBatch("past", "first", "last");
    assertReasons(topic, "4194304", "4194304", "\"100\"", "\"100\"", "100000", "entity");
  }

  private static void xmlInside(Flow topic) {
    topic.publish(batch("inside"), ofLength("long", 4 * MIB));
    topic.publish(batch("inside"), ofDepth("deep", 100));
    topic.publish(batch("inside"), ofNodes("wide", 100_000));

    assertThat(topic.expectBatch("inside", "long", "deep", "wide").get(0).bytes().length)
        .isEqualTo(4 * MIB);
  }

  /** Their trees would fill the heap if they were kept until their group's commit. */
  private static void manyDocuments(Flow topic) {
    String content = ("<a>" + "b".repeat(34) + "</a>").repeat(99_000);
    String[] msgIds = IntStream.range(0, 24).mapToObj(i -> "many-" + i).toArray(String[]::new);
    topic
        .subject()
        .withIntakeStopped(
            topic.stage().jmx(),
            () -> {
              for (String msgId : msgIds) {
                topic.publish(
                    batch("many").contentEncoding("gzip"), gzip(utf8(order(msgId, content))));
              }
            });

    topic.expectBatch("many", msgIds);
  }

  private static String array(int elements, IntFunction<String> element) {
    return IntStream.range(0, elements)
        .mapToObj(element)
        .collect(Collectors.joining(",", "[", "]"));
  }

  /** An array of 16 texts that has so many bytes in all, compressed. */
  private static byte[] ofBytes(int bytes) {
    String texts = array(16, i -> '"' + "a".repeat(MIB - 4) + '"');
    return gzip(utf8(" ".repeat(bytes - texts.length()) + texts));
  }

  private static BasicProperties.Builder withLargeHeader(String msgId) {
    return withHeaders(Map.of("msgID", msgId, "batchNo", msgId, "large", "h".repeat(100_000)));
  }

  private static void arraysPast(Flow topic) {
    topic.publish(ids("first", "past"), "[1]");
    topic.publish(ids("long", "past").contentEncoding("gzip"), ofBytes(16 * MIB + 1));
    topic.publish(ids("bomb", "past").contentEncoding("gzip"), gzipPadded("[\"", 300, "\"]"));
    topic.publish(ids("deep", "past"), "[".repeat(MIB) + "]".repeat(MIB));
    topic.publish(ids("wide", "past"), array(10_001, i -> "0"));
    topic.publish(
        ids("wider", "past").contentEncoding("gzip"),
        gzip(utf8("[" + "0,".repeat(7 * MIB) + "0]")));
    topic.publish(withLargeHeader("headers"), array(340, i -> "0"));
    topic.publish(ids("last", "past"), "[2]");

    assertThat(topic.awaitState("last#0", "handled").get("position").asInt()).isEqualTo(2);
    assertReasons(topic, "16777216", "16777216", "(500)", "10000", "10000", "33554432");
    topic.awaitCount("handled", 2);
  }

  /**
   * Together they expand to more than two heaps, from under two megabytes. Most are resends, which
   * are split like any other, and spare the test their handling.
   */
  private static void arraysInside(Flow topic) {
    int copies = 12;
    byte[] large = ofBytes(16 * MIB);
    byte[] wide = gzip(utf8(json(array(10_000, i -> "{'batchNo':" + i % 100 + "}"))));
    topic
        .subject()
        .withIntakeStopped(
            topic.stage().jmx(),
            () -> {
              for (int i = 0; i < copies; i++) {
                topic.publish(ids("large", "large").contentEncoding("gzip"), large);
              }
              for (int i = 0; i < copies; i++) {
                topic.publish(withLargeHeader("heavy"), array(330, element -> "0"));
                topic.publish(id("many").contentEncoding("gzip"), wide);
              }
              topic.publish(ids("healthy", "large"), "[1]");
            });

    int elements = 16 + 330 + 10_000;
    assertThat(topic.awaitState("healthy#0", "handled").get("position").asInt()).isEqualTo(17);
    JsonNode last = topic.awaitState("many#9999", "handled");
    assertThat(last.get("batchNo").asText()).isEqualTo("99");
    assertThat(last.get("position").asInt()).isEqualTo(100);
    topic.awaitCount("handled", 2 + elements + 1);
    topic.awaitCount("duplicates", (copies - 1L) * elements);
    assertThat(topic.takeDead(0)).isEmpty();
  }

  private static void assertReasons(Flow topic, String... limits) {
    assertThat(topic.takeDead(limits.length))
        .map(Dead::reason)
        .zipSatisfy(List.of(limits), (reason, limit) -> assertThat(reason).contains(limit));
  }
}
