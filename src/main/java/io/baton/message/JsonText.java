package io.baton.message;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.rabbitmq.client.AMQP.BasicProperties;
import java.io.IOException;
import java.io.Reader;
import java.util.Map;
import java.util.Objects;
import org.apache.camel.Exchange;

/** A body that may be JSON, and may then stand inside other JSON just as it was written. */
public final class JsonText {
  /** Unlike the parser that reads ids, it takes no NaN, which a receiver's parser may refuse. */
  private static final JsonFactory STRICT =
      JsonFactory.builder()
          .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
          .streamReadConstraints(
              StreamReadConstraints.builder().maxNestingDepth(Limits.JSON_DEPTH).build())
          .build();

  private JsonText() {}

  /**
   * Writes the field "body" if it is JSON, and otherwise "bodyBase64". A compressed body stays so,
   * since inflating it would break every bound in bytes.
   *
   * @param headers as a route sees them
   */
  public static void writeBody(byte[] body, Map<String, ?> headers, JsonGenerator json)
      throws IOException {
    String type = Objects.toString(headers.get(Exchange.CONTENT_TYPE), null);
    Envelope message = new Envelope(new BasicProperties.Builder().contentType(type).build(), body);
    if (!headers.containsKey(Exchange.CONTENT_ENCODING) && isValid(message)) {
      json.writeFieldName("body");
      copy(message, json);
    } else {
      json.writeBinaryField("bodyBase64", body);
    }
  }

  /** Whether the body is exactly one JSON value. */
  private static boolean isValid(Envelope message) {
    try {
      return message.read(JsonText::isOneValue);
    } catch (Unreadable noText) {
      return false;
    }
  }

  private static boolean isOneValue(Reader text) throws IOException {
    try (JsonParser parser = STRICT.createParser(text)) {
      return parser.nextToken() != null && parser.skipChildren().nextToken() == null;
    } catch (JsonProcessingException e) {
      return false;
    }
  }

  /** Writes a valid body as the generator's next value. */
  private static void copy(Envelope message, JsonGenerator json) throws IOException {
    json.writeRawValue("");
    char[] buffer = new char[Math.min(message.body().length, 4096)];
    message.read(
        text -> {
          for (int count; (count = text.read(buffer)) >= 0; ) {
            json.writeRaw(buffer, 0, count);
          }
          return true;
        });
  }
}
