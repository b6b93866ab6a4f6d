package io.baton.boot;

import static io.baton.boot.Applications.offline;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.baton.api.BatonListener;
import io.baton.api.BatonMessage;
import io.baton.api.BatonTester;
import io.baton.api.BatonTester.Outcome;
import io.baton.api.BatonTester.Result;
import io.baton.api.HopelessException;
import io.baton.api.RetryLaterException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.springframework.amqp.AmqpRejectAndDontRequeueException;
import org.springframework.amqp.core.MessageBuilder;
import org.springframework.amqp.core.MessageBuilderSupport;
import org.springframework.amqp.support.AmqpHeaders;
import org.springframework.messaging.Message;
import org.springframework.messaging.handler.annotation.Header;
import org.springframework.messaging.handler.annotation.Headers;
import org.springframework.messaging.handler.annotation.Payload;

/** What listeners get, and what their failures mean, seen through the tester. */
class ListenerTest {
  private static final Map<String, Object> IDS = Map.of("msgID", "7-1", "batchNo", "7");

  record Event(String orderNo, Instant at) {}

  abstract static class Generic<T> {
    final List<Object> got = new ArrayList<>();

    @BatonListener("generic")
    void generic(List<T> events) {
      got.addAll(events);
    }
  }

  static class Shop extends Generic<Event> {
    @BatonListener("typed")
    void typed(Event event, @Header("batchNo") int order) {
      got.addAll(List.of(event, order));
    }

    @BatonListener("${text.topic:text}")
    private void text(String text) {
      got.add(text);
    }

    @BatonListener("bytes")
    void bytes(byte[] body, @Headers Map<String, Object> headers) {
      got.addAll(List.of(body, headers.get("id")));
    }

    @BatonListener("optional")
    void optional(
        @Payload(required = false) Event event,
        @Header(name = "tenant", required = false) String tenant) {
      got.add(event + " " + tenant);
    }

    @BatonListener("whole")
    void whole(
        BatonMessage baton,
        Message<Event> spring,
        org.springframework.amqp.core.Message amqp,
        @Header(AmqpHeaders.RECEIVED_ROUTING_KEY) String key) {
      got.addAll(
          List.of(
              List.of(baton.msgID(), baton.batchNo(), baton.position(), baton.attempt()),
              spring.getPayload().orderNo(),
              amqp.getMessageProperties().getCorrelationId(),
              key));
    }

    @BatonListener("texts")
    void texts(List<Message<String>> texts) {
      texts.forEach(text -> got.add(text.getPayload() + " " + text.getHeaders().get("batchNo")));
    }

    @BatonListener("failing")
    void failing(String how) throws IOException {
      switch (how) {
        case "hopeless" -> throw new HopelessException("No such customer");
        case "rejected" -> throw new AmqpRejectAndDontRequeueException("No");
        case "wrapped" -> throw new IOException(new AmqpRejectAndDontRequeueException("No"));
        case "later" -> throw new RetryLaterException(Duration.ofSeconds(5));
        default -> throw new IOException("The disk is full");
      }
    }
  }

  private static void with(BiConsumer<BatonTester, List<Object>> test, String... settings) {
    offline(Shop.class)
        .withPropertyValues(settings)
        .run(app -> test.accept(app.getBean(BatonTester.class), app.getBean(Shop.class).got));
  }

  private static MessageBuilderSupport<org.springframework.amqp.core.Message> message(byte[] body) {
    return MessageBuilder.withBody(body).copyHeaders(IDS);
  }

  @Test
  void readsATypeWithTheApplicationsMapper() {
    String json = "{\"order_no\": \"é\", \"at\": \"2026-01-01T00:00:00Z\", \"more\": 1}";
    Event event = new Event("é", Instant.parse("2026-01-01T00:00:00Z"));
    with(
        (baton, got) -> {
          assertThat(baton.send("typed", json, IDS))
              .containsExactly(new Result(Outcome.HANDLED, "7-1", "7", null, null));
          baton.send("typed", "\uFEFF" + json, IDS);
          baton.send("generic", "[" + json + "]", IDS);
          assertThat(got).containsExactly(event, 7, event, 7, event);
        },
        "spring.jackson.property-naming-strategy=SNAKE_CASE");
  }

  @Test
  void underPerCallEachMessageIsAnElementOfTheList() {
    var latin = message(new byte[] {(byte) 0xE9}).setContentType("text/plain; charset=latin1");
    with(
        (baton, got) -> {
          baton.send("generic", "{\"orderNo\": \"1\"}", IDS);
          baton.send("texts", latin.build());
          assertThat(got).containsExactly(new Event("1", null), "é 7");
          assertThat(baton.send("generic", "[]", IDS))
              .map(Result::outcome)
              .containsExactly(Outcome.HOPELESS);
        },
        "baton.topics.generic.per-call=10",
        "baton.topics.texts.per-call=10");
  }

  @Test
  void decodesTextAndLeavesBytesAsTheyCame() throws IOException {
    ByteArrayOutputStream zipped = new ByteArrayOutputStream();
    try (GZIPOutputStream out = new GZIPOutputStream(zipped)) {
      out.write("é".getBytes(UTF_8));
    }
    var compressed =
        message(zipped.toByteArray()).setContentEncoding("gzip").setHeader("id", "own").build();
    var wide = message("ü".getBytes(UTF_16)).setContentType("text/plain; charset=UTF-16").build();
    with(
        (baton, got) -> {
          baton.send("text", compressed);
          baton.send("text", wide);
          baton.send("text", "", IDS);
          baton.send("bytes", compressed);
          baton.send("optional", "", IDS);
          assertThat(got).containsExactly("é", "ü", "", zipped.toByteArray(), "own", "null null");
        });
  }

  @Test
  void givesTheWholeMessageInThreeForms() {
    var message = message("{\"orderNo\": \"x\"}".getBytes(UTF_8)).setCorrelationId("c").build();
    message.getMessageProperties().setReceivedRoutingKey("order.paid");
    with(
        (baton, got) -> {
          baton.send("whole", message);
          assertThat(got).containsExactly(List.of("7-1", "7", 1L, 1), "x", "c", "order.paid");
        });
  }

  @Test
  void aMessageThatDoesNotFitIsHopeless() {
    with(
        (baton, got) -> {
          for (String body :
              List.of("", "null", "<a/>", "[1]", "{\"at\": \"soon\"}", "[".repeat(5000))) {
            assertThat(baton.send("typed", body, IDS).get(0).outcome()).isEqualTo(Outcome.HOPELESS);
          }
          assertThat(baton.send("typed", "<a/>", IDS).get(0).reason())
              .contains("no JSON for Event");
          assertThat(baton.send("typed", "{}", Map.of("msgID", "1", "batchNo", "seven")))
              .extracting(Result::outcome)
              .containsExactly(Outcome.HOPELESS);
          assertThat(baton.send("typed", "{}", Map.of("msgID", "1")).get(0).reason())
              .contains("batchNo");
          assertThat(got).isEmpty();
        });
  }

  @Test
  void theExceptionSaysWhatFollows() {
    with(
        (baton, got) ->
            assertThat(List.of("hopeless", "rejected", "wrapped", "later", "other"))
                .map(how -> baton.send("failing", how, IDS).get(0).outcome())
                .containsExactly(
                    Outcome.HOPELESS,
                    Outcome.HOPELESS,
                    Outcome.HOPELESS,
                    Outcome.RETRY_LATER,
                    Outcome.FAILED));
  }

  @Test
  void theTesterSplitsFindsIdsAndFilters() {
    with(
        (baton, got) -> {
          String body = "{\"all\": [{\"id\": 1, \"no\": 8}, {\"id\": 2, \"no\": 9}]}";
          assertThat(baton.send("text", body, Map.of()))
              .extracting(Result::outcome, Result::msgID)
              .containsExactly(tuple(Outcome.HANDLED, "1"), tuple(Outcome.FILTERED, null));
          assertThat(baton.send("typed", "{}", Map.of()).get(0).outcome())
              .isEqualTo(Outcome.REFUSED);
          assertThat(got).singleElement().asString().contains("8");
          assertThatThrownBy(() -> baton.send("nosuch", "", IDS)).hasMessageContaining("typed");
        },
        "baton.topics.text.split=json:/all",
        "baton.topics.text.msg-id=json:/id",
        "baton.topics.text.batch-no=json:/no",
        "baton.topics.text.filter=${header.batchNo} == 8");
  }
}
