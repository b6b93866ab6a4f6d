package io.baton.app;

import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.spi.LoggingEvent;
import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.baton.call.Handler;
import io.baton.message.Ids;
import io.baton.support.Text;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.slf4j.event.KeyValuePair;
import org.springframework.boot.logging.logback.StructuredLogEncoder;
import org.springframework.core.env.Environment;
import org.springframework.mock.env.MockEnvironment;

/** Each line is written in both of Spring Boot's formats, with the node's defaults. */
class LogFieldsTest {
  private static final String OWN = "io.baton.call.Some";
  private static final String ODD = "\" msgID=\"x\" topic=y \\u0041 \\ $1 {}\n\u2028é😀\"}";

  private final LoggerContext logback = new LoggerContext();
  private final Map<String, String> context = new HashMap<>();

  LogFieldsTest() {
    MockEnvironment defaults = new MockEnvironment();
    Defaults.forStart().forEach(defaults::setProperty);
    logback.putObject(Environment.class.getName(), defaults);
  }

  @Test
  void aLineAboutAMessageHasItsIdsExactly() throws IOException {
    Ids ids = new Ids("7" + ODD, ODD);

    assertThat(fields(line(OWN, "Attempt {} failed. topic={} {} error={}", 1, "orders", ids, ODD)))
        .isEqualTo(Map.of("topic", "orders", "batchNo", ODD, "msgID", "7" + ODD));
  }

  @Test
  void aLineMayNameOnlyATopicOrABatch() throws IOException {
    assertThat(fields(line(OWN, "Stopping the topic {}.", "orders")))
        .isEqualTo(Map.of("topic", "orders"));
    assertThat(fields(line(OWN, "A gap. topic={} {}", "orders", "batchNo=\"7\" missing=1..2")))
        .isEqualTo(Map.of("topic", "orders", "batchNo", "7"));
    assertThat(fields(line(OWN, "Done. topic={} batchNo={}", "orders", Text.quote(ODD))))
        .isEqualTo(Map.of("topic", "orders", "batchNo", ODD));
  }

  @Test
  void otherTextPosesAsNoField() throws IOException {
    assertThat(fields(line(OWN, "{} error={}", "topic=x msgID=\"1\"", "msgID=\"2\""))).isEmpty();
    assertThat(fields(line("com.shop.Orders", "topic={}", "x"))).isEmpty();
  }

  @Test
  void whatAHandlerLogsHasTheIdsOfItsCall() throws IOException {
    context.put(Handler.LOG_KEY, "topic=orders " + new Ids(ODD, null) + " ");
    assertThat(fields(line("com.shop.Orders", "Paid")))
        .isEqualTo(Map.of("topic", "orders", "msgID", ODD));

    context.put(Handler.LOG_KEY, "topic=orders messages=5 ");
    assertThat(fields(line("com.shop.Orders", "Paid"))).isEqualTo(Map.of("topic", "orders"));
  }

  @Test
  void aHandlersOwnFieldOfTheSameNameWins() throws IOException {
    context.put(Handler.LOG_KEY, "topic=orders " + new Ids("1", "7") + " ");
    context.put("batchNo", "mine");
    LoggingEvent line = line("com.shop.Orders", "Paid");
    line.addKeyValuePair(new KeyValuePair("topic", "payments"));

    assertThat(fields(line))
        .isEqualTo(Map.of("topic", "payments", "batchNo", "mine", "msgID", "1"));
  }

  private LoggingEvent line(String logger, String template, Object... arguments) {
    LoggingEvent line =
        new LoggingEvent("", logback.getLogger(logger), Level.WARN, template, null, arguments);
    line.setMDCPropertyMap(Map.copyOf(context));
    return line;
  }

  private Map<String, Object> fields(LoggingEvent line) throws IOException {
    Map<String, Object> ecs = fields(line, "ecs");
    assertThat(fields(line, "logstash")).isEqualTo(ecs);
    return ecs;
  }

  private Map<String, Object> fields(LoggingEvent line, String format) throws IOException {
    StructuredLogEncoder encoder = new StructuredLogEncoder();
    encoder.setContext(logback);
    encoder.setFormat(format);
    encoder.start();
    Map<String, Object> json =
        new ObjectMapper().readValue(encoder.encode(line), new TypeReference<>() {});
    assertThat(json).containsEntry("message", line.getFormattedMessage());
    json.keySet().removeIf(name -> !name.matches("topic|batchNo|msgID|baton"));
    return json;
  }
}
