package io.baton.forms;

import static io.baton.forms.Messages.gzip;
import static io.baton.forms.Messages.utf8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import io.baton.demo.Call;
import io.baton.rig.Jmx;
import io.baton.rig.Node;
import io.baton.rig.Rig;
import io.baton.rig.TcpProxy;
import java.io.ByteArrayInputStream;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublisher;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;

/** POST /messages, on a topic whose intake holds three messages. */
record IngressChecks(Subject topic, Node node, Jmx jmx, TcpProxy broker) {
  private static final int LIMIT = 32 << 20;

  Stream<DynamicTest> all() {
    return Stream.of(
        dynamicTest("202, with ids in headers or in the body", this::accepted),
        dynamicTest("forms are passed on untouched", this::forms),
        dynamicTest("a large body, with or without a length", this::large),
        dynamicTest("400 names the cause", this::unreadable),
        dynamicTest("413 past Baton's limit", this::tooLarge),
        dynamicTest("413 past the broker's limit", this::tooLargeForTheBroker),
        dynamicTest("503 while the intake is full", this::full),
        dynamicTest("503 while the broker is away", this::brokerAway));
  }

  private void accepted() {
    assertAnswer(
        post(
            "{}",
            "msgID",
            "%E6%B3%A8%2F1%25%0A+",
            "Batch-No",
            "50%",
            "Cookie",
            "a=b",
            "Trace",
            "t"),
        202,
        "");
    Call call = topic.awaitHandled("注/1%\n+");
    assertThat(call.batchNo()).isEqualTo("50%");
    assertThat(call.header("Trace")).isEqualTo("t");

    byte[] packed = gzip(utf8("{\"msgID\":\"packed\"}"));
    assertAnswer(post(BodyPublishers.ofByteArray(packed), "Content-Encoding", "gzip"), 202, "");
    assertThat(topic.awaitHandled("packed").bytes()).isEqualTo(packed);
    assertThat(topic.awaitHandled("packed").header("Content-Encoding")).isEqualTo("gzip");
  }

  /** The first is what curl -d sends by default. */
  private void forms() {
    for (String type :
        List.of("application/x-www-form-urlencoded", "multipart/form-data; boundary=b")) {
      String body = "{\"msgID\":\"" + type + "\",\"text\":\"a+b=%20&c\"}";
      assertAnswer(post(body, "Content-Type", type), 202, "");
      Call call = topic.awaitHandled(type);
      assertThat(call.body()).isEqualTo(body);
      assertThat(call.header("Content-Type")).isEqualTo(type);
    }
  }

  private void large() {
    byte[] body = new byte[200_000];
    new Random(1).nextBytes(body);
    assertAnswer(post(BodyPublishers.ofByteArray(body), "msgID", "sized"), 202, "");
    assertAnswer(post(chunked(body), "msgID", "chunked"), 202, "");
    assertThat(topic.awaitHandled("sized").bytes()).isEqualTo(body);
    assertThat(topic.awaitHandled("chunked").bytes()).isEqualTo(body);
  }

  private void unreadable() {
    assertAnswer(post("{}"), 400, "msgID is missing");
    assertAnswer(post("{\n\"msgID\": ]", "Content-Type", "application/json"), 400, "line 2");
    assertAnswer(post("{}", "msgID", "a%00"), 400, "NUL");
    assertAnswer(post("{}", "msgID", "a", "msg-id", "b"), 400, "spelt twice");
    assertThat(topic.rig().broker().readyMessages(topic.id("dead"))).isZero();
  }

  private void tooLarge() {
    byte[] body = new byte[LIMIT + 1];
    assertAnswer(post(BodyPublishers.ofByteArray(body), "msgID", "huge"), 413, LIMIT + " bytes");
    assertAnswer(post(chunked(body), "msgID", "huge"), 413, LIMIT + " bytes");
  }

  private void tooLargeForTheBroker() {
    assumeTrue(!topic.rig().broker().version().startsWith("3."), "RabbitMQ 3 takes 128 MiB.");
    assertAnswer(
        post(BodyPublishers.ofByteArray(new byte[17 << 20]), "msgID", "big"), 413, "message size");
    assertAnswer(post("{}", "msgID", "after-big"), 202, "");
    topic.awaitHandled("after-big");
  }

  /** A quorum queue takes a few past its limit. */
  private void full() {
    List<String> taken = new ArrayList<>();
    topic.withIntakeStopped(
        jmx,
        () -> {
          HttpResponse<String> answer;
          do {
            String id = "fill-" + taken.size();
            answer = post("{}", "msgID", id, "batchNo", "fill");
            if (answer.statusCode() == 202) {
              taken.add(id);
            }
          } while (answer.statusCode() == 202 && taken.size() < 100);
          assertAnswer(answer, 503, "full");
        });

    topic.awaitHandled(taken.get(taken.size() - 1));
    assertThat(topic.handledIn("fill")).isEqualTo(taken);
  }

  private void brokerAway() {
    broker.cut();
    try {
      assertAnswer(post("{}", "msgID", "patient"), 503, "not confirmed");
      assertAnswer(node.get(topic.api("/dead")), 503, "broker");
    } finally {
      broker.heal();
    }
    Rig.await("202").until(() -> post("{}", "msgID", "patient").statusCode() == 202);
    topic.awaitHandled("patient");
  }

  private static BodyPublisher chunked(byte[] body) {
    return BodyPublishers.ofInputStream(() -> new ByteArrayInputStream(body));
  }

  private HttpResponse<String> post(String body, String... headers) {
    return post(BodyPublishers.ofString(body), headers);
  }

  private HttpResponse<String> post(BodyPublisher body, String... headers) {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(node.uri(topic.api("/messages"))).POST(body);
    return node.send(headers.length == 0 ? request : request.headers(headers));
  }

  private static void assertAnswer(HttpResponse<String> answer, int status, String cause) {
    assertThat(answer.statusCode()).as(answer.body()).isEqualTo(status);
    assertThat(answer.body()).contains(cause);
  }
}
