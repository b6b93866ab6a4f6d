package io.baton.message;

import static io.baton.message.Samples.headers;
import static io.baton.message.Samples.message;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.baton.fuzz.Inputs;
import io.baton.fuzz.Oracle;
import java.util.List;
import java.util.stream.Stream;

/** A setting is a mistake, or else a key that finds the same storable value each time. */
public final class KeyOracle implements Oracle {
  private static final List<Envelope> MESSAGES =
      Stream.of(
              "{\"a\":[{\"b\":1e3},\"é\"],\"n\":7,\"a/b\":null}",
              "<a n='1' xmlns:p='u'><p:b>x</p:b><b> 2 </b><c><b/></c></a>")
          .map(body -> Marks.published(message(headers("h", 1).type("t"), body), "x", "a.b..c"))
          .toList();

  @Override
  public List<byte[]> seeds() {
    return Inputs.texts(
        "header:h + property:type | routing-key:2\n",
        "json:/a/0/b + json:/n | json:/a~1b",
        "routing-key + digest | digest:/a, /n",
        "xpath:/a/@n + xpath://p:b[1]/text() | xpath:count(//p:*) div 2",
        "xpath:concat(substring(/a/b, 1, 2), 'x', name(/*/child::*[last()]))",
        "xpath:/a/c/ancestor::a[@n = 1 and not(d)]/b | /a/e",
        "header:a,b",
        "json:",
        "spring-batch");
  }

  @Override
  public void check(byte[] input) {
    String text = new String(input, UTF_8);
    try {
      Split.parse(text);
    } catch (KeyParser.Mistake e) {
      assertThat(e.getMessage()).isNotBlank();
    }
    try {
      assertThat(KeyParser.doubts(text)).noneMatch(doubt -> doubt.contains("\n"));
    } catch (KeyParser.Mistake e) {
      assertThat(e.getMessage()).isNotBlank().doesNotContain("\n");
      return;
    }
    Identity identity = Samples.batchedBy(text);
    for (Envelope message : MESSAGES) {
      try {
        String value = identity.of(message).ids().batchNo();
        assertThat(IdText.of("", value)).isEqualTo(value);
        assertThat(identity.of(message).ids().batchNo()).isEqualTo(value);
      } catch (Unreadable e) {
        assertThat(e.getMessage()).contains("t.batch-no");
      }
    }
  }
}
