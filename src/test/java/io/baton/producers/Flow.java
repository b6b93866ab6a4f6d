package io.baton.producers;

import static io.baton.forms.Messages.utf8;
import static io.baton.forms.Messages.withHeaders;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.GetResponse;
import io.baton.demo.Broker;
import io.baton.demo.Call;
import io.baton.demo.Recorder;
import io.baton.forms.Subject;
import io.baton.stall.Waits;
import java.net.http.HttpResponse;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.function.ThrowingConsumer;

/** One topic on a stage: what goes in, and what comes out at the handler and the dead queue. */
record Flow(Stage stage, Subject subject) {
  /** A message in the dead queue. */
  record Dead(GetResponse message) {
    String body() {
      return new String(message.getBody(), UTF_8);
    }

    String reason() {
      return Subject.reason(message);
    }

    String header(String name) {
      return Objects.toString(message.getProps().getHeaders().get(name), null);
    }
  }

  /** JSON that is written with single quotes. */
  static String json(String text) {
    return text.replace('\'', '"');
  }

  static BasicProperties.Builder noHeaders() {
    return withHeaders(Map.of());
  }

  static BasicProperties.Builder id(String msgId) {
    return withHeaders(Map.of("msgID", msgId));
  }

  Flow set(String setting, Object value) {
    subject.set(setting, value);
    return this;
  }

  /** Makes the handler's first failure send a message to the dead queue. */
  Flow givingUpAtOnce() {
    return set("retry.attempts", 1).set("on-exhausted", "dead-letter");
  }

  Flow check(String name, ThrowingConsumer<Flow> body) {
    stage.add(this, name, () -> body.accept(this));
    return this;
  }

  String name() {
    return subject.name();
  }

  Recorder recorder() {
    return subject.recorder();
  }

  Broker broker() {
    return stage.rig().broker();
  }

  /** Publishes {@link #json} bodies with no header. */
  void publish(String... bodies) {
    Arrays.stream(bodies).forEach(body -> publish(noHeaders(), body));
  }

  void publish(BasicProperties.Builder properties, String body) {
    publish(properties, utf8(json(body)));
  }

  void publish(BasicProperties.Builder properties, byte[] body) {
    subject.producer().publishRaw(properties.build(), body);
  }

  /** Returns once the broker has routed it. */
  void publishWithKey(String key, BasicProperties.Builder properties, String body) {
    broker()
        .withChannel(
            channel -> {
              channel.txSelect();
              channel.basicPublish(name(), key, properties.build(), utf8(json(body)));
              return channel.txCommit();
            });
  }

  /** Makes the handler fail these messages, and no others. */
  void fail(String... msgIds) {
    List<String> failing = List.of(msgIds);
    recorder().behave(call -> failing.contains(call.msgId()) ? 500 : 200);
  }

  ConditionFactory soon(String what) {
    return Waits.soon(stage.node(), what);
  }

  List<Call> handled() {
    return recorder().handled().stream().map(Recorder.Handled::call).toList();
  }

  List<Call> handledIn(String batchNo) {
    return handled().stream().filter(call -> Objects.equals(batchNo, call.batchNo())).toList();
  }

  /** Waits until so many messages of the batch have been handled, and returns all that have. */
  List<Call> awaitBatch(String batchNo, int count) {
    soon(count + " handled in the batch " + batchNo)
        .untilAsserted(
            () ->
                assertThat(handledIn(batchNo))
                    .as("the batch %s, among %s", batchNo, handled())
                    .hasSizeGreaterThanOrEqualTo(count));
    return handledIn(batchNo);
  }

  /** Waits until the batch has had exactly these messages, in this order. */
  List<Call> expectBatch(String batchNo, String... msgIds) {
    List<Call> calls = awaitBatch(batchNo, msgIds.length);
    assertThat(calls).as("the batch %s", batchNo).map(Call::msgId).containsExactly(msgIds);
    return calls;
  }

  /** Waits for so many dead messages, and empties the queue. */
  List<Dead> takeDead(int count) {
    awaitDead(count);
    // One that dies during a redrive's pass can stand ahead of older ones in the queue.
    return subject.takeDead(count).stream()
        .map(Dead::new)
        .sorted(Comparator.comparing(dead -> String.valueOf(dead.header("batonDeadID"))))
        .toList();
  }

  void awaitDead(int count) {
    soon(count + " dead")
        .untilAsserted(
            () -> assertThat(broker().readyMessages(subject.id("dead"))).isEqualTo(count));
  }

  /** Waits for one dead message, and leaves it in the queue. */
  Dead peekDead() {
    awaitDead(1);
    return new Dead(broker().withChannel(channel -> channel.basicGet(subject.id("dead"), false)));
  }

  /** Waits for so many dead messages, and redrives them. */
  void redrive(int count) {
    awaitDead(count);
    assertThat(Subject.json(post("/dead/redrive")).get("redriven").asInt()).isEqualTo(count);
  }

  HttpResponse<String> get(String call, String... values) {
    return stage.node().get(subject.api(call, values));
  }

  HttpResponse<String> post(String call, String... values) {
    return stage.node().post(subject.api(call, values));
  }

  JsonNode read(String call, String... values) {
    return Subject.json(get(call, values));
  }

  long count(String name) {
    return read("").required(name).asLong();
  }

  void awaitCount(String name, long expected) {
    soon(expected + " " + name).untilAsserted(() -> assertThat(count(name)).isEqualTo(expected));
  }

  JsonNode awaitState(String msgId, String state) {
    return subject.awaitState(stage.node(), msgId, state);
  }

  /** The warnings in the node's log that name this topic. */
  List<String> warnings() {
    return stage
        .node()
        .log()
        .lines()
        .filter(l -> l.contains(" WARN ") && l.contains(name()))
        .toList();
  }

  void awaitWarning(String... fragments) {
    soon("a warning with " + Arrays.toString(fragments))
        .untilAsserted(
            () -> assertThat(warnings()).anySatisfy(line -> assertThat(line).contains(fragments)));
  }
}
