package io.baton.producers;

import static io.baton.forms.Messages.withHeaders;
import static io.baton.producers.Flow.json;
import static io.baton.producers.Flow.noHeaders;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP.BasicProperties;
import io.baton.demo.Call;
import io.baton.producers.Flow.Dead;
import io.baton.promise.Gate;
import java.util.List;
import java.util.Map;

/** Ids that take several fields, alternatives or a digest, and ids that are wrong or missing. */
final class KeyChecks {
  private KeyChecks() {}

  static void addTo(Stage stage) {
    stage
        .topic()
        .set("msg-id", "json:/source + json:/id")
        .set("batch-no", "json:/tenant + json:/orderNo")
        .check("a key of two fields orders its batch, and no other", KeyChecks::twoFields)
        .check("CloudEvents with one id from two sources are two", KeyChecks::cloudEvents)
        .check("two different lists never give one key", KeyChecks::separators);
    stage
        .topic()
        .set("msg-id", "json:/source/lsn + json:/source/row")
        .set("batch-no", "json:/after/id | json:/before/id")
        .check("the rows of one insert are all handled", KeyChecks::rows)
        .check("a delete stays behind its row's update", KeyChecks::delete);
    stage
        .topic()
        .set("msg-id", "digest:/table,/data")
        .set("batch-no", "json:/data/id")
        .check("a digest tells a change from a resend", KeyChecks::digest);
    stage
        .topic()
        .set("msg-id", "json:/id")
        .set("batch-no", "header:partitionKey")
        .set("on-conflict", "dead-letter")
        .set("on-missing-batch", "dead-letter")
        .check("on-conflict keeps another body or batch", KeyChecks::conflicts)
        .check("on-missing-batch keeps a message without a key", KeyChecks::missingBatch);
    stage
        .topic()
        .givingUpAtOnce()
        .set("msg-id", "generate")
        .set("batch-no", "json:/cart")
        .check("two identical publishes get two generated ids", KeyChecks::generated)
        .check("a generated id survives the dead queue", KeyChecks::generatedAndDead);
  }

  private static void twoFields(Flow topic) {
    Gate gate = new Gate(topic.recorder(), call -> call.msgId().equals("shop/1"));
    topic.publish(
        "{'source':'shop','id':1,'tenant':'a','orderNo':7}",
        "{'source':'shop','id':2,'tenant':'a','orderNo':'7'}",
        "{'source':'shop','id':3,'tenant':'b','orderNo':7}");

    gate.awaitHolding(1);
    topic.expectBatch("b/7", "shop/3");
    assertThat(topic.handledIn("a/7")).isEmpty();
    gate.open();
    topic.expectBatch("a/7", "shop/1", "shop/2");
  }

  private static void cloudEvents(Flow topic) {
    String event = "{'specversion':'1.0','source':'/till/%s','id':'%d','tenant':'c','orderNo':1}";
    topic.publish(
        event.formatted("a", 1),
        event.formatted("b", 1),
        event.formatted("a", 1),
        event.formatted("a", 2));

    topic.expectBatch("c/1", "%2Ftill%2Fa/1", "%2Ftill%2Fb/1", "%2Ftill%2Fa/2");
    topic.awaitCount("duplicates", 1);
  }

  private static void separators(Flow topic) {
    topic.publish(
        "{'source':'x/y','id':'z','tenant':'p/q','orderNo':'r'}",
        "{'source':'x','id':'y/z','tenant':'p','orderNo':'q/r'}",
        "{'source':'x%2Fy','id':'z','tenant':'p%2Fq','orderNo':'r'}",
        "{'source':'half','tenant':'p','orderNo':'r'}");

    topic.expectBatch("p%2Fq/r", "x%2Fy/z");
    topic.expectBatch("p/q%2Fr", "x/y%2Fz");
    topic.expectBatch("p%252Fq/r", "x%252Fy/z");
    Dead half = topic.takeDead(1).get(0);
    assertThat(half.body()).contains("half");
    assertThat(half.reason()).contains("msg-id");
  }

  private static void rows(Flow topic) {
    String insert = "{'source':{'lsn':24,'row':%d},'before':null,'after':{'id':%<d}}";
    topic.publish(insert.formatted(1), insert.formatted(2), insert.formatted(3));

    topic.expectBatch("1", "24/1");
    topic.expectBatch("2", "24/2");
    topic.expectBatch("3", "24/3");
  }

  private static void delete(Flow topic) {
    Gate gate = new Gate(topic.recorder(), call -> call.msgId().equals("25/0"));
    topic.publish(
        "{'source':{'lsn':25,'row':0},'before':{'id':8},'after':{'id':9}}",
        "{'source':{'lsn':26,'row':0},'before':{'id':9},'after':null}");

    gate.awaitHolding(1);
    assertThat(topic.awaitState("26/0", "waiting").get("position").asInt()).isEqualTo(2);
    gate.open();
    topic.expectBatch("9", "25/0", "26/0");
  }

  private static void digest(Flow topic) {
    String paid = "{'id':77,'ts':1,'table':'orders','data':{'id':5,'state':'paid'}}";
    String resent = "{'id':78,'ts':2,'data':{'state':'paid','id':5.0},'table':'orders'}";
    String shipped = "{'id':77,'ts':3,'table':'orders','data':{'id':5,'state':'shipped'}}";
    topic.publish(paid, resent, shipped, "{'id':79,'ts':4,'data':null}");

    List<Call> calls = topic.awaitBatch("5", 2);
    assertThat(calls).map(Call::body).containsExactly(json(paid), json(shipped));
    assertThat(calls).map(Call::msgId).allMatch(msgId -> msgId.matches("[0-9a-f]{64}"));
    topic.awaitCount("duplicates", 1);
    assertThat(topic.takeDead(1).get(0).reason()).contains("msg-id");
  }

  private static void conflicts(Flow topic) {
    topic.publish(partition("a"), "{'id':77,'state':'paid'}");
    topic.publish(partition("a"), "{'id':77,'state':'paid'}");
    topic.publish(partition("a"), "{'id':77,'state':'shipped'}");
    topic.publish(partition("b"), "{'id':77,'state':'paid'}");
    topic.publish(partition("a"), "{'id':78}");

    assertThat(topic.expectBatch("a", "77", "78").get(0).body()).contains("paid");
    topic.awaitCount("conflicts", 2);
    topic.redrive(2); // The setting has not been mended, so they must come back.
    List<Dead> dead = topic.takeDead(2);
    assertThat(dead)
        .map(one -> one.header("partitionKey") + one.body())
        .containsExactly(json("a{'id':77,'state':'shipped'}"), json("b{'id':77,'state':'paid'}"));
    assertThat(dead).map(Dead::reason).allSatisfy(reason -> assertThat(reason).contains("msg-id"));
    assertThat(topic.handled()).hasSize(2);
  }

  private static void missingBatch(Flow topic) {
    topic.publish(noHeaders(), "{'id':80}");
    topic.publish(partition("c"), "{'id':80}");

    topic.expectBatch("c", "80");
    assertThat(topic.takeDead(1).get(0).reason()).contains("batch-no");
    assertThat(topic.handledIn(null)).isEmpty();
  }

  private static BasicProperties.Builder partition(String key) {
    return withHeaders(Map.of("partitionKey", key));
  }

  private static void generated(Flow topic) {
    String add = "{'cart':1,'add':'one item'}";
    String pay = "{'cart':1,'pay':true}";
    topic.publish(add, add, pay);

    List<Call> calls = topic.awaitBatch("1", 3);
    assertThat(calls).map(Call::body).containsExactly(json(add), json(add), json(pay));
    assertThat(calls).map(Call::msgId).doesNotHaveDuplicates();
    assertThat(calls).map(call -> call.header("batonRedelivered")).containsOnlyNulls();
  }

  private static void generatedAndDead(Flow topic) {
    topic.recorder().behave(call -> 500);
    topic.publish("{'cart':2}");
    Dead dead = topic.peekDead();
    List<Call> calls = topic.recorder().calls();
    String msgId = calls.get(calls.size() - 1).msgId();
    assertThat(dead.header("batonStoredMsgID")).isEqualTo(msgId);
    assertThat(dead.header("batonStoredBatchNo")).isEqualTo("2");

    topic.awaitState(msgId, "dead");
    topic.fail();
    topic.redrive(1);
    assertThat(topic.expectBatch("2", msgId).get(0).position()).isEqualTo(2);
  }
}
