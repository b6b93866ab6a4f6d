package io.baton.message;

import static io.baton.message.Samples.gzip;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.baton.fuzz.Inputs;
import io.baton.fuzz.Oracle;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.zip.DeflaterInputStream;

/** Under any labels, a body gives ids or a reason, and cannot break the JSON around it. */
public final class BodyOracle implements Oracle {
  private static final JsonFactory JSON = new JsonFactory();
  private static final List<Identity> READERS =
      List.of(
          Samples.DEFAULTS,
          new Identity(
              "t.", new Identity.Spelling("digest:/a,/n", "json:/a/1/b", "json:/n", null, null)),
          Samples.batchedBy("xpath:/a/@n + xpath://b | json:/n"));

  @Override
  public List<byte[]> seeds() throws IOException {
    String text = "{\"msgID\":\"é\\u00e9\",\"batch_no\":100e21,\"n\":7,\"a\":[null,{\"b\":-1.5}]}";
    byte[] json = text.getBytes(UTF_8);
    String xml =
        "<?xml version='1.0' encoding='ISO-8859-1'?><!DOCTYPE a [<!ENTITY e 'x'>]><a n='1' xmlns:p='u'><!--c--><p:b>&#233;<![CDATA[é]]></p:b></a>";
    byte[] zlib = new DeflaterInputStream(new ByteArrayInputStream(json)).readAllBytes();
    return List.of(
        Inputs.of("type=application/json", json),
        Inputs.of("type=text/plain; charset=\"cp1252\"", text.getBytes(ISO_8859_1)),
        Inputs.of("encoding=1200", text.getBytes(UTF_16)),
        Inputs.of("encoding=gzip:utf-8", gzip(json)),
        Inputs.of("encoding=deflate, x-gzip", gzip(zlib)),
        Inputs.of("compression=application/x-gzip", zlib),
        Inputs.of("msgID=1", ("/* a */ // b\n" + text).getBytes(UTF_8)),
        Inputs.of("type=text/xml", xml.getBytes(ISO_8859_1)));
  }

  @Override
  public void check(byte[] input) throws IOException {
    Envelope message = Inputs.message(input);
    for (Identity reader : READERS) {
      try {
        Ids ids = reader.of(message).ids();
        assertThat(Ids.fromLedger(ids.msgId(), ids.batch())).isEqualTo(ids);
        assertThat(new String(ids.batch().getBytes(UTF_8), UTF_8)).isEqualTo(ids.batch());
      } catch (Unreadable e) {
        assertThat(e.getMessage()).isNotBlank().doesNotContain("\n");
      }
    }
    try {
      assertThat(message.text().length()).isLessThanOrEqualTo(Limits.SPLIT_BYTES);
    } catch (Unreadable e) {
      assertThat(e.getMessage()).isNotBlank().doesNotContain("\n");
    }
    checkAsItem(message);
  }

  private static void checkAsItem(Envelope message) throws IOException {
    ByteArrayOutputStream item = new ByteArrayOutputStream();
    try (JsonGenerator json = JSON.createGenerator(item)) {
      json.writeStartObject();
      JsonText.writeBody(message.body(), new Headers(message).all(), json);
      json.writeEndObject();
    }
    try (JsonParser parser = JSON.createParser(item.toString(UTF_8))) {
      parser.nextToken();
      parser.nextValue();
      if (parser.currentName().equals("bodyBase64")) {
        assertThat(parser.getBinaryValue()).isEqualTo(message.body());
      }
      assertThat(parser.skipChildren().nextToken()).isEqualTo(JsonToken.END_OBJECT);
      assertThat(parser.nextToken()).isNull();
    }
  }
}
