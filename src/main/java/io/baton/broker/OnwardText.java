package io.baton.broker;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.AMQP.BasicProperties;
import io.baton.message.Envelope;
import io.baton.message.Headers;
import java.nio.charset.Charset;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Makes a message of a route's text, so that its bytes and its labels agree on the charset. */
final class OnwardText {
  private OnwardText() {}

  static Envelope encode(String text, BasicProperties labels, BasicProperties ofProducer) {
    BasicProperties agreed = withOneCharset(labels, ofProducer);
    Charset charset = Headers.charset(agreed).orElse(UTF_8);
    if (charset.equals(UTF_8) || (charset.canEncode() && charset.newEncoder().canEncode(text))) {
      return new Envelope(agreed, text.getBytes(charset));
    }
    // Java would write a question mark for each character that the charset lacks.
    return new Envelope(
        agreed.builder().contentType(bareType(agreed)).contentEncoding(UTF_8.name()).build(),
        text.getBytes(UTF_8));
  }

  /** Of two charsets, that of content_encoding stays only if the route has set it. */
  private static BasicProperties withOneCharset(
      BasicProperties labels, BasicProperties ofProducer) {
    BasicProperties byType = labels.builder().contentEncoding(null).build();
    BasicProperties byEncoding = labels.builder().contentType(bareType(labels)).build();
    var ofEncoding = Headers.charset(byEncoding);
    if (ofEncoding.isEmpty() || ofEncoding.equals(Headers.charset(labels))) {
      return labels;
    }
    return Objects.equals(labels.getContentEncoding(), ofProducer.getContentEncoding())
        ? byType
        : byEncoding;
  }

  private static @Nullable String bareType(BasicProperties labels) {
    String type = labels.getContentType();
    return type == null ? null : type.replaceAll("(?i)\\s*;\\s*charset\\s*=[^;]*", "");
  }
}
