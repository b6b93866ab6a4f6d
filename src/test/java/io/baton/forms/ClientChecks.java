package io.baton.forms;

import static io.baton.forms.Messages.gzip;
import static io.baton.forms.Messages.utf8;
import static io.baton.forms.Messages.withHeaders;
import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import io.baton.demo.Call;
import io.baton.demo.Child;
import io.baton.demo.Environment;
import io.baton.rig.Rig;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.URI;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.DynamicTest;
import org.springframework.amqp.core.Message;
import org.springframework.amqp.core.MessagePostProcessor;
import org.springframework.amqp.core.MessageProperties;
import org.springframework.amqp.rabbit.batch.SimpleBatchingStrategy;
import org.springframework.amqp.rabbit.connection.CachingConnectionFactory;
import org.springframework.amqp.rabbit.core.RabbitTemplate;
import org.springframework.amqp.support.converter.Jackson2JsonMessageConverter;
import org.springframework.amqp.support.postprocessor.GZipPostProcessor;

/** The forms that common clients give a message. */
record ClientChecks(Subject topic) {
  Stream<DynamicTest> all() {
    return Stream.of(
        dynamicTest("Spring AMQP's converters", this::springConverters),
        dynamicTest("Spring AMQP's gzip", this::springGzip),
        dynamicTest("Spring AMQP's batches", this::springBatch),
        dynamicTest("the Java client's numbers", this::javaNumbers),
        dynamicTest("the Java client's charsets", this::javaCharsets));
  }

  private RabbitTemplate template() {
    CachingConnectionFactory connections =
        new CachingConnectionFactory(URI.create(topic.rig().broker().url()));
    topic.rig().scope().onClose(connections::destroy);
    RabbitTemplate template = new RabbitTemplate(connections);
    template.setExchange(topic.name());
    template.setRoutingKey(topic.name());
    return template;
  }

  private static MessagePostProcessor header(String name, Object value) {
    return message -> {
      message.getMessageProperties().setHeader(name, value);
      return message;
    };
  }

  private void springConverters() {
    RabbitTemplate template = template();
    template.convertAndSend((Object) "{\"msgId\":\"spring-text\",\"batchNo\":\"é\"}");
    template.convertAndSend(new ArrayList<>(List.of(1)), header("MSG_ID", "spring-serialized"));
    template.setMessageConverter(new Jackson2JsonMessageConverter());
    template.convertAndSend(Map.of("msg_id", "spring-json", "batch_no", 7));

    Call text = topic.awaitHandled("spring-text");
    assertThat(text.batchNo()).isEqualTo("é");
    assertThat(text.header("Content-Type")).isEqualTo("text/plain; charset=UTF-8");
    assertThat(text.header("Content-Encoding")).isNull();
    Call serialized = topic.awaitHandled("spring-serialized");
    assertThat(serialized.bytes()).startsWith(0xAC, 0xED);
    assertThat(serialized.header("Content-Type")).isEqualTo("application/x-java-serialized-object");
    Call json = topic.awaitHandled("spring-json");
    assertThat(json.batchNo()).isEqualTo("7");
    assertThat(json.header("Content-Type")).isEqualTo("application/json");
    assertThat(json.header("Content-Encoding")).isNull();
  }

  private void springGzip() throws IOException {
    RabbitTemplate template = template();
    template.setMessageConverter(new Jackson2JsonMessageConverter());
    template.setBeforePublishPostProcessors(new GZipPostProcessor());
    template.convertAndSend(Map.of("msgID", "spring-gzip"));

    Call call = topic.awaitHandled("spring-gzip");
    assertThat(call.header("Content-Encoding")).isEqualTo("gzip");
    assertThat(call.header("Content-Type")).isEqualTo("application/json");
    assertThat(new GZIPInputStream(new ByteArrayInputStream(call.bytes())))
        .hasContent("{\"msgID\":\"spring-gzip\"}");
  }

  private void springBatch() {
    SimpleBatchingStrategy packer = new SimpleBatchingStrategy(2, 1000, 1000);
    MessageProperties properties = new MessageProperties();
    properties.setHeader("msgID", "spring-packed");
    packer.addToBatch("", "", new Message(utf8("one"), properties));
    Message packed = packer.addToBatch("", "", new Message(utf8("two"), properties)).getMessage();
    template().send(packed);

    Call call = topic.awaitHandled("spring-packed");
    assertThat(call.body()).isEqualTo("\0\0\0\3one\0\0\0\3two");
    assertThat(call.header("springBatchFormat")).isEqualTo("lengthHeader4");
  }

  private void javaNumbers() {
    for (Object same : List.of(42, 42L, (short) 42, "42", utf8("42"))) {
      topic.publish(withHeaders(Map.of("msgID", same, "batchNo", 9)), new byte[0]);
    }
    for (String id : List.of("42.0", "\"042\"", "12345678901234567890123")) {
      topic.publish(withHeaders(Map.of()), utf8("{\"msgID\":" + id + ",\"batchNo\":9.0}"));
    }
    topic.publish(withHeaders(Map.of("batch-no", "9")).messageId("property"), new byte[] {0, -1});

    assertThat(topic.awaitHandled("property").bytes()).containsExactly(0, -1);
    assertThat(topic.handledIn("9"))
        .containsExactly("42", "042", "12345678901234567890123", "property");
  }

  private void javaCharsets() {
    byte[] gbk = "{\"msgID\":\"订单\"}".getBytes(Charset.forName("GBK"));
    byte[] windows = "\r\n{\"msgID\":\"5€\"}\r\n".getBytes(Charset.forName("windows-1252"));
    byte[] wide = "{\"msgID\":\"wide\"}".getBytes(UTF_16);
    byte[] packed = gzip(utf8("\uFEFF{\"msgID\":\"marked\"}"));
    topic.publish(withHeaders(Map.of()).contentType("application/json; charset=GBK"), gbk);
    topic.publish(withHeaders(Map.of()).contentType("text/plain").contentEncoding("1252"), windows);
    topic.publish(withHeaders(Map.of()).contentType("application/octet-stream"), wide);
    topic.publish(
        withHeaders(Map.of()).contentType("text/plain").contentEncoding("gzip, UTF-8"), packed);

    assertArrived("订单", gbk, "application/json; charset=GBK", null);
    assertArrived("5€", windows, "text/plain; charset=windows-1252", null);
    assertArrived("wide", wide, "application/octet-stream", null);
    assertArrived("marked", packed, "text/plain; charset=UTF-8", "gzip");
  }

  private void assertArrived(String msgId, byte[] body, String type, String encoding) {
    Call call = topic.awaitHandled(msgId);
    assertThat(call.bytes()).isEqualTo(body);
    assertThat(call.header("Content-Type")).isEqualTo(type);
    assertThat(call.header("Content-Encoding")).isEqualTo(encoding);
  }

  /** Not among {@link #all}, since it needs Python. */
  void pika() {
    Rig rig = topic.rig();
    ProcessBuilder command =
        new ProcessBuilder(
            Environment.require("RIG_PYTHON"), "src/test/resources/forms.py", topic.name());
    command.environment().put("AMQP_URL", rig.broker().url());
    Child python =
        rig.scope().open(() -> new Child("Python", command, rig.logs().resolve("python.log")));
    assertThat(python.awaitExit()).as(python.log()).isZero();

    Call typed = topic.awaitHandled("py-typed");
    assertThat(topic.handledIn("pika"))
        .containsExactly(
            "1099511627776", "py-bytes", "py-заказ-😀", "py-deflate", "py-property", "py-typed");
    assertThat(topic.awaitHandled("py-deflate").header("Content-Encoding")).isEqualTo("deflate");
    assertThat(typed.header("price")).isEqualTo("9.95");
    assertThat(typed.header("at")).isEqualTo("2024-02-29T12:00:00Z");
    assertThat(typed.header("nested")).isEqualTo("{\"list\":[1,null,true]}");
  }
}
