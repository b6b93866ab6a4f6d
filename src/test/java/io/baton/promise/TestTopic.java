package io.baton.promise;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.baton.demo.Broker;
import io.baton.demo.Call;
import io.baton.demo.Producer;
import io.baton.demo.Recorder;
import io.baton.demo.Sent;
import io.baton.demo.Verdict;
import io.baton.rig.NodePlan;
import io.baton.rig.Rig;
import java.util.List;
import java.util.Objects;

/** One of several topics in a node, with its own producer and handler. */
public record TestTopic(String name, Producer producer, Recorder recorder) {
  public static TestTopic add(Rig rig, NodePlan plan) {
    String name = rig.newTopic();
    TestTopic topic = new TestTopic(name, rig.newProducer(name), rig.newRecorder());
    plan.set(topic.setting("handler"), topic.recorder().url());
    return topic;
  }

  public String setting(String key) {
    return "baton.topics." + name + "." + key;
  }

  /** The name of one of its routes, steps or queues. */
  public String id(String part) {
    return "baton." + name + "." + part;
  }

  /** Returns once the broker has routed it. The verdict does not expect it. */
  public void publishWithKey(Broker broker, String key, Sent message) {
    broker.withChannel(
        channel -> {
          channel.txSelect();
          channel.basicPublish(
              name, key, Producer.properties(message), message.body().getBytes(UTF_8));
          return channel.txCommit();
        });
  }

  public List<Call> callsOf(String batchNo) {
    return recorder.calls().stream()
        .filter(call -> Objects.equals(call.batchNo(), batchNo))
        .toList();
  }

  public Verdict awaitVerdict() {
    return Rig.awaitVerdict(producer.confirmed(), recorder);
  }
}
