package io.baton.recipes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.Channel;
import io.baton.demo.Broker;
import io.baton.demo.Call;
import io.baton.demo.Recorder;
import io.baton.rig.Node;
import io.baton.rig.Rig;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;

/** One topic of the page on the running node, as its producer and its handler see it. */
record Recipe(
    String topic, Map<String, String> settings, Broker broker, Node node, Recorder recorder) {
  private static final ObjectMapper JSON = new ObjectMapper();

  String exchange() {
    return settings.getOrDefault("exchange", topic);
  }

  /** Declares the exchange as its producer does, which fails if Baton has declared another kind. */
  void declareExchange(String type) {
    broker.withChannel(channel -> channel.exchangeDeclare(exchange(), type, true));
  }

  /** Returns once the broker has confirmed the message. */
  void publish(String exchange, String routingKey, BasicProperties.Builder properties, String body)
      throws IOException, InterruptedException, TimeoutException {
    try (var connection = broker.connect()) {
      Channel channel = connection.createChannel();
      channel.confirmSelect();
      channel.basicPublish(exchange, routingKey, properties.build(), body.getBytes(UTF_8));
      channel.waitForConfirmsOrDie(60_000);
    }
  }

  /** Checks that the handler got just these ids in each batch, in order, and that none is dead. */
  void expect(int resends, Map<String, List<String>> idsByBatch) {
    expect(resends, 0, Call::msgId, idsByBatch);
  }

  /** The same, with some messages dead, and each call known by something other than its id. */
  void expect(
      int resends, int dead, Function<Call, String> name, Map<String, List<String>> batches) {
    int distinct = batches.values().stream().mapToInt(List::size).sum();
    Rig.await(topic + " has dealt with every message")
        .until(() -> count("handled") + count("duplicates") + dead() >= distinct + resends + dead);
    Rig.await(topic + " has nothing waiting").until(() -> count("waiting") == 0);

    Map<String, List<String>> handled =
        recorder.calls().stream()
            .collect(groupingBy(call -> String.valueOf(call.batchNo()), mapping(name, toList())));
    assertThat(handled).isEqualTo(batches);
    assertThat(count("duplicates")).as("duplicates").isEqualTo(resends);
    assertThat(dead()).as("dead messages").isEqualTo(dead);
  }

  Call call(String msgId) {
    return recorder.calls().stream().filter(c -> c.msgId().equals(msgId)).findAny().orElseThrow();
  }

  long count(String name) {
    return json(node.get("/api/topics/" + topic).body()).required(name).asLong();
  }

  private long dead() {
    return broker.readyMessages("baton." + topic + ".dead");
  }

  static JsonNode json(String text) {
    try {
      return JSON.readTree(text);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }
}
