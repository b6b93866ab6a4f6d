package io.baton.message;

import static io.baton.message.Samples.gzip;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import io.baton.fuzz.Inputs;
import io.baton.fuzz.Oracle;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** A delivery is refused, or else its elements add up to what it held. */
public final class SplitOracle implements Oracle {
  private static final String PACK = "springBatchFormat=lengthHeader4";
  private static final Identity SPRING = splitting(Split.SPRING_BATCH);
  private static final Identity TOP = splitting("json:");
  private static final Identity FIELD = splitting("json:/a");
  private static final JsonFactory JSON =
      JsonFactory.builder().enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS).build();

  private static Identity splitting(String split) {
    return new Identity("t.", new Identity.Spelling(null, null, null, "json:/at", split));
  }

  @Override
  public List<byte[]> seeds() throws IOException {
    String array = "[{\"msgID\":1, \"at\":2} ,\n[2],\"é,\", -1.5e3,NaN, null]";
    String around = "{\"msgID\":\"m\",\"a\":" + array + ",\"batchNo\":3,\"at\":1}";
    byte[] pack = pack(Inputs.texts("{\"msgID\":1}", "", "two"));
    return List.of(
        Inputs.of(PACK + "\nmsgID=m", pack),
        Inputs.of(PACK + "\nencoding=gzip:UTF-8", gzip(pack)),
        Inputs.of("msgID=m", array.getBytes(UTF_8)),
        Inputs.of("type=application/json", array.getBytes(UTF_16LE)),
        Inputs.of("batchNo=b", around.getBytes(UTF_8)),
        Inputs.of("compression=gzip", gzip(around.getBytes(UTF_8))));
  }

  @Override
  public void check(byte[] input) throws IOException {
    Envelope delivery = Marks.published(Inputs.message(input), "x", "k");
    List<byte[]> packed = elements(SPRING, delivery);
    if (packed != null && Split.isPack(delivery)) {
      assertThat(pack(packed))
          .isEqualTo(
              BodyText.inflated(delivery.body(), Content.ofBody(delivery), Limits.SPLIT_BYTES));
    }
    List<byte[]> top = elements(TOP, delivery);
    if (top != null) {
      assertThat(tokens(array(top))).isEqualTo(tokens(delivery.text()));
    }
    List<byte[]> inner = elements(FIELD, delivery);
    if (inner != null) {
      assertThat(tokens(delivery.text())).containsSequence(tokens(array(inner)));
    }
  }

  /** Null if the delivery is refused. */
  private static List<byte[]> elements(Identity identity, Envelope delivery) {
    List<Envelope> elements;
    try {
      elements = identity.split(delivery);
    } catch (Unreadable e) {
      assertThat(e.getMessage()).contains("t.split");
      return null;
    }
    // The first ones stand for all, since thousands would use up the bound on memory.
    for (Envelope element : elements.stream().limit(8).toList()) {
      try {
        assertThat(identity.of(element).ids().msgId()).isNotEmpty();
      } catch (Unreadable e) {
        assertThat(e.getMessage()).isNotBlank();
      }
    }
    return elements.stream().map(Envelope::body).toList();
  }

  private static byte[] pack(List<byte[]> bodies) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    DataOutputStream out = new DataOutputStream(bytes);
    for (byte[] body : bodies) {
      out.writeInt(body.length);
      out.write(body);
    }
    return bytes.toByteArray();
  }

  private static String array(List<byte[]> elements) {
    return elements.stream().map(body -> new String(body, UTF_8)).collect(joining(",", "[", "]"));
  }

  private static List<String> tokens(String json) throws IOException {
    List<String> tokens = new ArrayList<>();
    try (JsonParser parser = JSON.createParser(json)) {
      while (parser.nextToken() != null) {
        tokens.add(parser.currentToken() + parser.getText());
      }
    }
    return tokens;
  }
}
