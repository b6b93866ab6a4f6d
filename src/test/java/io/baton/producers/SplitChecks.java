package io.baton.producers;

import static io.baton.forms.Messages.gzip;
import static io.baton.forms.Messages.ids;
import static io.baton.forms.Messages.utf8;
import static io.baton.forms.Messages.withHeaders;
import static io.baton.producers.Flow.json;
import static io.baton.producers.Flow.noHeaders;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.GetResponse;
import io.baton.demo.Call;
import io.baton.producers.Flow.Dead;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;

/** Deliveries that hold several messages. */
final class SplitChecks {
  private SplitChecks() {}

  static void addTo(Stage stage) {
    Flow pinned = stage.topic();
    pinned.subject().pinned();
    addArrays(stage.topic(), "claim: ");
    addArrays(pinned, "pinned: ");
    stage
        .topic()
        .set("split", "json:/events")
        .check("an array at a pointer is split", SplitChecks::pointer)
        .check("a body with no array there is refused whole", SplitChecks::noArray);
    stage
        .topic()
        .set("split", "spring-batch")
        .set("batch-no", "json:/batchNo")
        .check("nothing overtakes a message in Spring's pack", SplitChecks::springPack)
        .check("a pack that is cut short is refused whole", SplitChecks::brokenPack);
  }

  /** The filter would turn down a message that came again with the hook's stamp on it. */
  private static void addArrays(Flow topic, String strategy) {
    topic
        .givingUpAtOnce()
        .set("split", "json:")
        .set("filter", "${header.stamps} == null && ${body} !contains 'probe'")
        .set("hooks.before-store", "direct:stamp")
        .check(strategy + "each element joins its own batch", SplitChecks::elements)
        .check(strategy + "a resent array adds only what is new", SplitChecks::resent)
        .check(strategy + "an element's filter drops no broken delivery", SplitChecks::broken)
        .check(strategy + "an element is refused alone", SplitChecks::refusedAlone)
        .check(strategy + "a dead element is not split or filtered again", SplitChecks::died);
  }

  private static void elements(Flow topic) {
    String first = "{ 'msgID':'a1', 'batchNo':'a', 'sum':1.10, 'big':12345678901234567890 }";
    topic.publish(
        withHeaders(Map.of("msgID", "d1", "trace", "t")).correlationId("talk"),
        "[" + first + ", {'msgID':'b1','batchNo':'b'}, {'probe':1}, {'batchNo':'a','é':3}]");

    List<Call> calls = topic.expectBatch("a", "a1", "d1#3");
    topic.expectBatch("b", "b1");
    assertThat(calls).map(Call::body).containsExactly(json(first), json("{'batchNo':'a','é':3}"));
    assertThat(calls).map(call -> call.header("trace")).containsOnly("t");
    assertThat(calls).map(call -> call.header("batonCorrelationId")).containsOnly("talk");
    assertThat(calls).map(call -> call.header("Content-Type")).containsOnly("application/json");
    topic.awaitCount("filtered", 1);
  }

  private static void resent(Flow topic) {
    topic.publish(ids("d2", "c"), "[{'n':1},{'n':2}]");
    topic.publish(ids("empty", "c"), "[]");
    topic.publish(ids("d2", "c"), "[{'n':1},{'n':2},{'n':3}]");

    topic.expectBatch("c", "d2#0", "d2#1", "d2#2");
    topic.awaitCount("duplicates", 2);
  }

  private static void broken(Flow topic) {
    topic.publish(ids("cut", "x"), "[{'probe':1},{'n':1},");

    assertThat(topic.takeDead(1).get(0).reason()).contains("broken");
  }

  private static void refusedAlone(Flow topic) {
    topic.publish(ids("d3", "e"), "[{'msgID':'e1'},{'msgID':true},{'msgID':'e3'}]");

    topic.expectBatch("e", "e1", "e3");
    String reason = topic.peekDead().reason();
    assertThat(reason).contains("msgID");
    topic.redrive(1);
    Dead again = topic.takeDead(1).get(0);
    assertThat(again.body()).isEqualTo(json("{'msgID':true}"));
    assertThat(again.reason()).isEqualTo(reason);
  }

  /** The element is an array itself, so a second split would show. */
  private static void died(Flow topic) {
    topic.fail("d4#0");
    topic.publish(ids("d4", "f"), "[[1,2],[3]]");
    topic.expectBatch("f", "d4#1");
    Dead dead = topic.peekDead();
    assertThat(dead.header("batonStoredMsgID")).isEqualTo("d4#0");
    assertThat(dead.header("batonStoredBatchNo")).isEqualTo("f");
    topic.fail();
    // A program of the user's redrives it, through the exchange.
    GetResponse taken = topic.takeDead(1).get(0).message();
    topic.publish(taken.getProps().builder(), taken.getBody());
    Call again = topic.expectBatch("f", "d4#1", "d4#0").get(1);
    assertThat(again.body()).isEqualTo("[1,2]");
    assertThat(again.header("stamps")).isEqualTo("x");
  }

  private static void pointer(Flow topic) {
    String body = "{'msgID':'outer','batchNo':'outer','events':[{'batchNo':'é'},{'n':2}]}";
    topic.publish(
        noHeaders().contentType("application/json; charset=ISO-8859-1").contentEncoding("gzip"),
        gzip(json(body).getBytes(ISO_8859_1)));

    Call first = topic.expectBatch("é", "outer#0").get(0);
    assertThat(first.bytes()).isEqualTo(utf8(json("{'batchNo':'é'}")));
    assertThat(first.header("Content-Type")).isEqualTo("application/json");
    assertThat(first.header("Content-Encoding")).isNull();
    topic.expectBatch("outer", "outer#1");
  }

  private static void noArray(Flow topic) {
    List<String> bodies = List.of("{'events':{'n':1}}", "{'other':[1]}", "{'events':[{'n':1},");
    bodies.forEach(body -> topic.publish(ids("whole", "g"), body));
    topic.publish(ids("fine", "g"), "{'events':[1]}");

    topic.expectBatch("g", "fine#0");
    List<Dead> dead = topic.takeDead(3);
    assertThat(dead).map(Dead::body).isEqualTo(bodies.stream().map(Flow::json).toList());
    assertThat(dead.subList(0, 2)).allSatisfy(one -> assertThat(one.reason()).contains("split"));
  }

  private static void springPack(Flow topic) {
    String a1 = "{'msgID':'a1','batchNo':'a'}";
    String b1 = "{'msgID':'b1','batchNo':'b'}";
    topic.publish(packHeaders("a1", "a"), pack(a1, b1));
    topic.publish(ids("b2", "b").contentType("application/json"), "{'msgID':'b2','batchNo':'b'}");

    assertThat(topic.expectBatch("a", "a1").get(0).body()).isEqualTo(json(a1));
    Call unpacked = topic.expectBatch("b", "b1", "b2").get(0);
    assertThat(unpacked.body()).isEqualTo(json(b1));
    assertThat(unpacked.header("springBatchFormat")).isNull();
  }

  private static void brokenPack(Flow topic) {
    byte[] body = pack("{'msgID':'c1','batchNo':'c'}", "{}");
    ByteBuffer.wrap(body).putInt(body.length - 6, Integer.MAX_VALUE);
    topic.publish(packHeaders("c1", "c"), body);
    topic.publish("{'msgID':'c3','batchNo':'c'}");

    topic.expectBatch("c", "c3");
    assertThat(topic.takeDead(1).get(0).message().getBody()).isEqualTo(body);
  }

  /** Spring gives a pack the headers of its first message. */
  private static BasicProperties.Builder packHeaders(String msgId, String batchNo) {
    return withHeaders(
            Map.of("msgID", msgId, "batchNo", batchNo, "springBatchFormat", "lengthHeader4"))
        .contentType("application/json");
  }

  private static byte[] pack(String... bodies) {
    ByteArrayOutputStream pack = new ByteArrayOutputStream();
    for (String body : bodies) {
      byte[] bytes = utf8(json(body));
      pack.writeBytes(ByteBuffer.allocate(4).putInt(bytes.length).array());
      pack.writeBytes(bytes);
    }
    return pack.toByteArray();
  }
}
