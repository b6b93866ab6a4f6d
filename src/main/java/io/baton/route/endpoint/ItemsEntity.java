package io.baton.route.endpoint;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import io.baton.api.BatonMessage;
import io.baton.message.CallHeaders;
import io.baton.message.Ids;
import io.baton.message.JsonText;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiPredicate;
import org.apache.hc.core5.http.io.entity.AbstractHttpEntity;
import org.springframework.util.FastByteArrayOutputStream;

/** A call's messages as the JSON array of one request. */
final class ItemsEntity extends AbstractHttpEntity {
  /** An item has these as fields, or the request has them. */
  private static final Set<String> ELSEWHERE =
      Set.of(
          Ids.MSG_ID,
          Ids.BATCH_NO,
          CallHeaders.POSITION,
          CallHeaders.EPOCH,
          CallHeaders.ATTEMPT,
          CallHeaders.NODE);

  /** About what an item takes beside its body. */
  private static final int ITEM_BYTES = 300;

  /** It is held whole, since some servers refuse a request that does not tell its length. */
  private final FastByteArrayOutputStream bytes;

  /**
   * @param leftOut which headers a request for a single message would not have
   */
  ItemsEntity(List<BatonMessage> items, BiPredicate<String, Object> leftOut) throws IOException {
    super("application/json", null);
    int estimate = items.stream().mapToInt(item -> ITEM_BYTES + item.body().length / 3 * 4).sum();
    bytes = new FastByteArrayOutputStream(estimate + 4096);
    try (JsonGenerator json =
        RequestHeaders.JSON.createGenerator(new OutputStreamWriter(bytes, UTF_8))) {
      json.writeStartArray();
      for (BatonMessage item : items) {
        write(item, leftOut, json);
      }
      json.writeEndArray();
    }
  }

  private static void write(
      BatonMessage item, BiPredicate<String, Object> leftOut, JsonGenerator json)
      throws IOException {
    json.writeStartObject();
    json.writeStringField(Ids.MSG_ID, item.msgID());
    json.writeStringField(Ids.BATCH_NO, item.batchNo());
    json.writeNumberField("position", item.position());
    json.writeNumberField("epoch", item.epoch());
    json.writeNumberField("attempt", item.attempt());
    json.writeObjectFieldStart("headers");
    for (Map.Entry<String, Object> header : item.headers().entrySet()) {
      String name = header.getKey();
      Object value = header.getValue();
      if (value != null && !ELSEWHERE.contains(name) && !leftOut.test(name, value)) {
        if (value instanceof String text) {
          json.writeStringField(name, text);
        } else {
          json.writeObjectField(name, value);
        }
      }
    }
    json.writeEndObject();
    JsonText.writeBody(item.body(), item.headers(), json);
    json.writeEndObject();
  }

  @Override
  public long getContentLength() {
    return bytes.size();
  }

  @Override
  public InputStream getContent() {
    return bytes.getInputStream();
  }

  @Override
  public void writeTo(OutputStream out) throws IOException {
    bytes.writeTo(out);
  }

  @Override
  public boolean isRepeatable() {
    return true;
  }

  @Override
  public boolean isStreaming() {
    return false;
  }

  @Override
  public void close() {}
}
