package io.baton.operate;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.JsonSerializable;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.jsontype.TypeSerializer;
import io.baton.ledger.Contents;
import io.baton.message.Headers;
import io.baton.message.JsonText;
import java.io.IOException;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A message's headers, and its body as an item of a call has it. */
record ContentView(Contents.Content content, boolean withBody) implements JsonSerializable {
  @Override
  public void serialize(JsonGenerator json, SerializerProvider values) throws IOException {
    Map<String, @Nullable Object> headers = new Headers(content.message()).all();
    json.writeStartObject();
    json.writeStringField("state", Views.name(content.state()));
    json.writeNumberField("bytes", content.bytes());
    values.defaultSerializeField("headers", headers, json);
    if (withBody) {
      JsonText.writeBody(content.message().body(), headers, json);
    }
    json.writeEndObject();
  }

  @Override
  public void serializeWithType(JsonGenerator json, SerializerProvider values, TypeSerializer type)
      throws IOException {
    serialize(json, values);
  }
}
