package io.baton.route.endpoint;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.rabbitmq.client.AMQP.BasicProperties;
import io.baton.message.Envelope;
import io.baton.support.Deadline;
import java.io.IOException;
import java.math.BigDecimal;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Date;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Phaser;
import java.util.stream.Stream;
import org.apache.camel.CamelContext;
import org.apache.camel.Exchange;
import org.apache.camel.ProducerTemplate;
import org.apache.camel.builder.RouteBuilder;
import org.apache.camel.support.GZIPHelper;
import org.apache.camel.test.spring.junit5.CamelSpringBootTest;
import org.apache.hc.client5.http.ConnectTimeoutException;
import org.apache.hc.core5.io.Closer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.boot.test.context.SpringBootTest.WebEnvironment;

@CamelSpringBootTest
@SpringBootTest(classes = HandlerContext.class, webEnvironment = WebEnvironment.NONE)
@Timeout(60)
class HttpHandlerTest {
  private static final byte[] BODY = {0, -1, 'x'};

  private final Receiver service = new Receiver(0);
  @Autowired private CamelContext camel;
  @Autowired private ProducerTemplate template;

  @AfterEach
  void stop() {
    service.close();
  }

  @ParameterizedTest
  @CsvSource({
    "/in, POST, /in",
    "/in?a=1, POST, /in?a=1",
    "/in?a=1&skipControlHeaders=true, POST, /in?a=1",
    "/in?httpMethod=PUT, PUT, /in"
  })
  void postsUnlessToldOtherwise(String uri, String method, String target) {
    assertThat(send(uri, message(Map.of())).getException()).isNull();
    assertThat(service.last().method()).isEqualTo(method);
    assertThat(service.last().target()).isEqualTo(target);
    assertThat(service.last().body()).isEqualTo(BODY);
  }

  @Test
  void postsAListAsAnArrayWithoutTheHeadersThatARequestLeavesOut() {
    Map<String, Object> headers =
        Map.of(
            "tenant",
            "é",
            "tags",
            List.of(1, true),
            "authorization",
            "x",
            "Via",
            "x",
            "CamelHttpUri",
            "x");
    BasicProperties properties =
        new BasicProperties.Builder()
            .contentType("application/json")
            .timestamp(new Date(0))
            .headers(headers)
            .build();
    Envelope message = new Envelope(properties, "{\"a\": 1.10}".getBytes(UTF_8));
    assertThat(send("/in?a=1", HandlerContext.list(camel, message)).getException()).isNull();
    assertThat(service.last().method()).isEqualTo("POST");
    assertThat(service.last().headers().get("Content-Type")).containsExactly("application/json");
    assertThat(service.last().headers())
        .containsKeys("batonNode", "Content-Length")
        .doesNotContainKey("tenant");
    assertThat(service.last().body())
        .asString(UTF_8)
        .isEqualTo(
            """
            [{"msgID":"m-1","batchNo":"b","position":1,"epoch":5,"attempt":1,"headers":\
            {"batonTimestamp":"1970-01-01T00:00:00.000+00:00","Content-Type":"application/json",\
            "tags":[1,true],"tenant":"é"},"body":{"a": 1.10}}]""");
  }

  static Stream<Arguments> bodies() {
    String precise = "[1E400, -0.0, 12345678901234567890123, \"\\u00e9\uD83D\uDE00\"]";
    String wide = "\"" + "\uD83D\uDE00".repeat(9000) + "\"";
    return Stream.of(
        Arguments.of(precise.getBytes(UTF_8), precise),
        Arguments.of(wide.getBytes(UTF_8), wide),
        Arguments.of("\uFEFF7".getBytes(UTF_8), "7"),
        Arguments.of("{\"é\":null}".getBytes(UTF_16), "{\"é\":null}"),
        Arguments.of(new byte[0], null),
        Arguments.of(BODY, null),
        Arguments.of(new byte[] {'"', (byte) 0xE9, '"'}, null),
        Arguments.of("[NaN]".getBytes(UTF_8), null),
        Arguments.of("\"a\nb\"".getBytes(UTF_8), null),
        Arguments.of("1},{\"msgID\":\"forged\"".getBytes(UTF_8), null),
        Arguments.of("{} {}".getBytes(UTF_8), null),
        Arguments.of(("[".repeat(501) + "]".repeat(501)).getBytes(UTF_8), null));
  }

  @ParameterizedTest(name = "{index}")
  @MethodSource("bodies")
  void anItemHasItsJsonAsWrittenAndAnyOtherBodyInBase64(byte[] body, String json) {
    Envelope message = new Envelope(new BasicProperties(), body);
    send("/", HandlerContext.list(camel, message, message));
    String field =
        json == null
            ? "\"bodyBase64\":\"" + Base64.getEncoder().encodeToString(body) + "\""
            : "\"body\":" + json;
    assertThat(service.last().body())
        .asString(UTF_8)
        .contains(field + "},{")
        .endsWith(field + "}]");
  }

  @Test
  void postsAnEmptyBody() {
    send("/", HandlerContext.delivery(camel, new byte[0], Map.of()));
    send("/", HandlerContext.delivery(camel, null, Map.of()));
    assertThat(service.requests).map(Receiver.Request::method).containsExactly("POST", "POST");
  }

  @Test
  void sendsCompressedBytesAndTheirTypeAsPublished() throws Exception {
    byte[] zipped = GZIPHelper.compressGZIP(BODY);
    String type = "text/plain; charset=unheard-of";
    send(
        "/",
        HandlerContext.delivery(
            camel, zipped, Map.of("Content-Encoding", "gzip", "Content-Type", type)));
    assertThat(service.last().body()).isEqualTo(zipped);
    assertThat(service.last().headers().get("Content-Encoding")).containsExactly("gzip");
    assertThat(service.last().headers().get("Content-Type")).containsExactly(type);
  }

  @ParameterizedTest
  @ValueSource(ints = {302, 307, 400, 404, 429, 503})
  void failsAfterOneRequestOnAnythingBut2xx(int status) {
    service.answer(
        call -> {
          call.getResponseHeaders().add("Location", "/elsewhere?key=hunter2");
          call.sendResponseHeaders(status, 0);
          call.getResponseBody().write(("no\r\nroom\0" + "!".repeat(5000)).getBytes(UTF_8));
        });
    Exception failure = send("/in?key=hunter2", message(Map.of())).getException();
    assertThat(service.requests).hasSize(1);
    assertThat(failure).hasMessageNotContaining("hunter2");

    assertThat(Failures.describe(failure))
        .startsWith("HTTP " + status + " from " + service.url("/in?key=*** - no room !"))
        .hasSize(1000);
  }

  @ParameterizedTest
  @CsvSource({"http://127.0.0.1/?followRedirects=true,GET", "https://a:b@127.0.0.1/,authUsername"})
  void refusesAUriThatCannotWork(String uri, String hint) {
    assertThatThrownBy(() -> camel.getEndpoint(uri)).hasMessageContaining(hint);
  }

  @Test
  void signsInWithCamelsOptions() {
    send("/?authUsername=a&authPassword=b&authenticationPreemptive=true", message(Map.of()));
    assertThat(service.last().target()).isEqualTo("/");
    assertThat(service.last().headers().get("Authorization")).containsExactly("Basic YTpi");
  }

  @Test
  void keepsNoCookiesAndLetsNoAnswerChangeTheHeaders() {
    service.answer(
        call -> {
          call.getResponseHeaders().add("Set-Cookie", "user=1");
          call.getResponseHeaders().add("msgID", "other");
          call.sendResponseHeaders(200, 2);
          call.getResponseBody().write("ok".getBytes(UTF_8));
        });
    Exchange done = send("/", message(Map.of("note", "é")));
    assertThat(done.getMessage().getHeaders())
        .containsEntry("msgID", "m-1")
        .containsEntry("note", "é")
        .containsEntry(Exchange.HTTP_RESPONSE_CODE, 200);
    assertThat(done.getMessage().getBody(String.class)).isEqualTo("ok");
    assertThat(done.getProperty(SafeHttpProducer.RESPONSE_HEADERS, Map.class).get("msgid"))
        .isEqualTo("other");
    send("/", message(Map.of()));
    assertThat(service.last().headers().get("Cookie")).isNull();
  }

  @Test
  void encodesEveryKindOfValue() {
    Map<String, Object> headers = new HashMap<>();
    headers.put("text", " 订 5%\r\n ");
    headers.put("bytes", BODY);
    headers.put("sent", new Date(0));
    headers.put("decimal", new BigDecimal("1E+3"));
    headers.put("table", Map.of("a", List.of(1, "é")));
    headers.put("nothing", null);
    headers.put("not a: name", "x");
    headers.put("名", "x");
    assertThat(send("/", message(headers)).getException()).isNull();
    var got = service.last().headers();
    assertThat(got.getFirst("text")).isEqualTo("%20%E8%AE%A2 5%25%0D%0A%20");
    assertThat(got.getFirst("bytes")).isEqualTo("%00%FFx");
    assertThat(got.getFirst("sent")).isEqualTo("1970-01-01T00:00:00Z");
    assertThat(got.getFirst("decimal")).isEqualTo("1000");
    assertThat(got.getFirst("table")).isEqualTo("{\"a\":[1,\"%C3%A9\"]}");
    assertThat(got.getFirst("batonPosition")).isEqualTo("1");
    assertThat(got.getFirst("not%20a%3A%20name")).isEqualTo("x");
    assertThat(got.getFirst("%E5%90%8D")).isEqualTo("x");
    assertThat(got.get("nothing")).isNull();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Authorization",
        "HOST",
        "Content-Length",
        "Transfer-Encoding",
        "Expect",
        "Cookie",
        "TE",
        "X-HTTP-Method-Override",
        "CamelHttpPath",
        "camelHttpQuery",
        "CamelHttpMethod"
      })
  void aProducersControlHeaderSteersNothing(String name) {
    assertThat(send("/in", message(Map.of(name, "DELETE"))).getException()).isNull();
    assertThat(service.last().method() + service.last().target()).isEqualTo("POST/in");
    assertThat(service.last().headers().values()).doesNotContain(List.of("DELETE"));
    assertThat(service.last().body()).isEqualTo(BODY);
  }

  @Test
  void aRouteMayComputeItsUri() throws Exception {
    RouteBuilder.addRoutes(
        camel, b -> b.from("direct:computed").toD(service.url("/${header.msgID}?v=1")));
    assertThat(template.send("direct:computed", message(Map.of())).getException()).isNull();
    assertThat(service.last().method() + service.last().target()).isEqualTo("POST/m-1?v=1");
    assertThat(service.last().body()).isEqualTo(BODY);
  }

  @Test
  void hangsUpOnSilenceAtTheDeadline() {
    service.answer(call -> await().atMost(Duration.ofMinutes(2)).until(() -> false));
    assertTimesOut();
  }

  @Test
  void hangsUpOnATrickleAtTheDeadline() {
    Executor paced = CompletableFuture.delayedExecutor(20, MILLISECONDS);
    service.answer(
        call -> {
          call.sendResponseHeaders(200, 0);
          while (true) {
            call.getResponseBody().write(CompletableFuture.supplyAsync(() -> BODY, paced).join());
            call.getResponseBody().flush();
          }
        });
    assertTimesOut();
  }

  private void assertTimesOut() {
    long start = System.nanoTime();
    Exchange late = send("/", HandlerContext.due(message(Map.of()), Duration.ofSeconds(1)));
    assertThat(late.getException()).isInstanceOf(SocketTimeoutException.class);
    assertThat(Duration.ofNanos(System.nanoTime() - start)).isLessThan(Duration.ofSeconds(10));
  }

  @Test
  void tellsAHostThatDropsPacketsFromASlowAnswer() throws IOException {
    List<Socket> backlog = new ArrayList<>();
    try (ServerSocket deaf = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      assertThatThrownBy(
              () -> {
                while (backlog.size() < 100) {
                  backlog.add(new Socket());
                  backlog.get(backlog.size() - 1).connect(deaf.getLocalSocketAddress(), 200);
                }
              })
          .as("a full backlog drops further connections")
          .isInstanceOf(SocketTimeoutException.class);
      Exchange call = message(Map.of());
      call.setProperty(Deadline.PROPERTY, Deadline.in(Duration.ofSeconds(2)).nanoTime());
      assertThat(template.send("http://127.0.0.1:" + deaf.getLocalPort(), call).getException())
          .isInstanceOf(ConnectTimeoutException.class);
    } finally {
      backlog.forEach(Closer::closeQuietly);
    }
  }

  @Test
  void sendsNothingPastTheDeadline() {
    Exchange late = send("/", HandlerContext.due(message(Map.of()), Duration.ZERO));
    assertThat(late.getException()).isInstanceOf(SocketTimeoutException.class);
    assertThat(service.requests).isEmpty();
  }

  @Test
  void anEndlessAnswerIsCutOffAndStillASuccess() {
    service.answer(
        call -> {
          call.sendResponseHeaders(200, 0);
          while (true) {
            call.getResponseBody().write(new byte[8192]);
          }
        });
    Exchange done = send("/", message(Map.of()));
    assertThat(done.getException()).isNull();
    assertThat(done.getMessage().getBody()).isNull();
  }

  @Test
  void noticesThatAnIdleConnectionWasClosed() {
    String url = service.url("/");
    int port = service.port();
    assertThat(template.send(url, message(Map.of())).getException()).isNull();
    long used = System.nanoTime();
    service.close();
    try (Receiver restarted = new Receiver(port)) {
      await().until(() -> System.nanoTime() - used > MILLISECONDS.toNanos(20));
      assertThat(template.send(url, message(Map.of())).getException()).isNull();
      assertThat(restarted.requests).hasSize(1);
    }
  }

  @Test
  void makesMoreCallsAtOnceThanCamelsPoolAllows() {
    int calls = 210;
    Phaser everyone = new Phaser(calls);
    service.answer(
        call -> {
          everyone.arriveAndAwaitAdvance();
          call.sendResponseHeaders(204, -1);
        });
    Executor ownThread = task -> new Thread(task).start();
    List<CompletableFuture<Exchange>> sent =
        Stream.generate(
                () -> CompletableFuture.supplyAsync(() -> send("/", message(Map.of())), ownThread))
            .limit(calls)
            .toList();
    assertThat(sent).allSatisfy(call -> assertThat(call.join().getException()).isNull());
  }

  @Test
  void anExchangeThatIsNoDeliveryCanGetALargeDocument() {
    int size = 2 * SafeHttpProducer.MAX_RESPONSE_BYTES;
    service.answer(
        call -> {
          call.sendResponseHeaders(200, size);
          call.getResponseBody().write(new byte[size]);
        });
    assertThat(template.requestBody(service.url("/api"), null, byte[].class)).hasSize(size);
    assertThat(service.last().method()).isEqualTo("GET");
  }

  private Exchange message(Map<String, Object> headers) {
    return HandlerContext.delivery(camel, BODY, headers);
  }

  private Exchange send(String target, Exchange exchange) {
    return template.send(service.url(target), exchange);
  }
}
