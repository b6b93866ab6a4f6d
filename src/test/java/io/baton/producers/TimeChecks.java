package io.baton.producers;

import static io.baton.forms.Messages.ids;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Messages that must wait, and ids that are kept only for a short time. */
final class TimeChecks {
  private TimeChecks() {}

  /** With one thread for the handler, a message that held it would hold up every batch. */
  static void addTo(Stage stage) {
    Flow waiting =
        stage
            .topic()
            .set("not-before", "json:/due")
            .set("concurrency", 1)
            .check("not-before reads every form of a time", TimeChecks::forms)
            .check("an unreadable not-before is refused", TimeChecks::unreadable)
            .check("not-before holds its batch and no other", TimeChecks::holds)
            .check("not-before ends at its time, whatever is retried", TimeChecks::ends);
    stage
        .topic()
        .set("retention", "1s")
        .check("a topic has a retention of its own", topic -> retention(topic, waiting));
  }

  private static void forms(Flow topic) {
    topic.publish(ids("zone", "past"), "{'due':'2020-01-02T04:04:05+01:00'}");
    topic.publish(ids("seconds", "past"), "{'due':1577934245}");
    topic.publish(ids("millis", "past"), "{'due':'1577934245000'}");
    topic.publish(ids("absent", "past"), "{}");

    String time = "2020-01-02T03:04:05Z";
    assertThat(topic.expectBatch("past", "zone", "seconds", "millis", "absent"))
        .map(call -> call.header("batonNotBefore"))
        .containsExactly(time, time, time, null);
  }

  private static void unreadable(Flow topic) {
    List<String> times = List.of("'tomorrow'", "'2020-01-02T03:04:05'", "'9999-01-01T00:00:00Z'");
    times.forEach(time -> topic.publish(ids("bad", "unreadable"), "{'due':" + time + "}"));
    topic.publish(ids("good", "unreadable"), "{}");

    topic.expectBatch("unreadable", "good");
    assertThat(topic.takeDead(times.size()))
        .allSatisfy(dead -> assertThat(dead.reason()).contains("not-before"));
  }

  private static void holds(Flow topic) {
    Instant due = Instant.now().plus(Duration.ofHours(1)).truncatedTo(ChronoUnit.SECONDS);
    topic.publish(ids("before", "held"), "{}");
    topic.publish(ids("later", "held"), "{'due':'" + due + "'}");
    topic.publish(ids("behind", "held"), "{}");
    topic.publish(ids("free-1", "free"), "{}");
    topic.expectBatch("free", "free-1");
    topic.awaitState("before", "handled");

    assertThat(topic.post("/batch/retry?batchNo=held").statusCode()).isIn(200, 409);
    topic.publish(ids("free-2", "free"), "{}");
    topic.expectBatch("free", "free-1", "free-2");
    topic.expectBatch("held", "before");
    assertThat(topic.awaitState("later", "waiting").get("attempts").asInt()).isZero();
    assertThat(topic.read("").get("problems")).isEmpty();

    assertThat(topic.post("/batch/skip?batchNo=held&msgID=later").statusCode()).isIn(200, 202);
    topic.expectBatch("held", "before", "behind");
    topic.redrive(1);
    topic.awaitState("later", "waiting");
    topic.publish(ids("free-3", "free"), "{}");
    topic.expectBatch("free", "free-1", "free-2", "free-3");
    topic.expectBatch("held", "before", "behind");
  }

  private static void ends(Flow topic) {
    Map<String, Long> calledAt = new ConcurrentHashMap<>();
    topic
        .recorder()
        .behave(
            call -> {
              calledAt.putIfAbsent(call.msgId(), System.currentTimeMillis());
              return 200;
            });
    long due = System.currentTimeMillis() + 2500;
    topic.publish(ids("soon", "timed"), "{'due':" + due + "}");
    topic.publish(ids("next", "timed"), "{}");

    // The retries end before the time, so that none of them is what releases the message.
    topic
        .soon("the retries")
        .until(
            () -> {
              topic.post("/batch/retry?batchNo=timed");
              return System.currentTimeMillis() > due - 1000;
            });
    assertThat(topic.expectBatch("timed", "soon", "next").get(0).attempt()).isOne();
    assertThat(calledAt.get("soon")).isGreaterThanOrEqualTo(due);
  }

  private static void retention(Flow brief, Flow usual) {
    usual.publish(ids("once", "kept"), "{}");
    usual.awaitState("once", "handled");
    brief.publish(ids("once", "kept"), "{}");
    brief.expectBatch("kept", "once");
    brief.soon("the purge").until(() -> brief.get("/message?msgID=once").statusCode() == 404);

    for (Flow topic : List.of(brief, usual)) {
      topic.publish(ids("once", "kept"), "{}");
      topic.publish(ids("last", "kept"), "{}");
    }
    brief.expectBatch("kept", "once", "once", "last");
    usual.expectBatch("kept", "once", "last");
  }
}
