package io.baton.message;

import static io.baton.message.Samples.DEFAULTS;
import static io.baton.message.Samples.JSON;
import static io.baton.message.Samples.gzip;
import static io.baton.message.Samples.message;
import static io.baton.message.Samples.properties;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.Charset;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.EdgeCasesMode;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

/** No body makes the decoder do anything but answer or give a reason. */
class AnyBodyTest {
  private static final Identity NAMED =
      new Identity("t.", new Identity.Spelling("json:/a/1/b", null, "json:/n", null, null));
  private static final byte[] SAMPLE =
      "{\"msgID\":\"é\\u00e9\",\"batchNo\":100e21,\"n\":7,\"a\":[null,{\"b\":-1.5}],\"c\":true}"
          .getBytes(UTF_8);

  static Arbitrary<byte[]> mutated(byte[] original) {
    Arbitrary<String> pieces =
        Arbitraries.oneOf(
            Arbitraries.of(
                "", "{", "}", "[", "]", "\"", "\\", ",", "0", "e2147483647", "47483647", "\\ud800"),
            Arbitraries.strings().withCharRange('\0', '\u00ff').ofMaxLength(3));
    return Combinators.combine(
            Arbitraries.integers().between(0, original.length), Arbitraries.of(0, 1, 2, 99), pieces)
        .as(Edit::new)
        .list()
        .ofMaxSize(3)
        .map(
            edits -> {
              StringBuilder bytes = new StringBuilder(new String(original, ISO_8859_1));
              for (Edit edit : edits) {
                int at = Math.min(edit.at(), bytes.length());
                bytes.replace(at, at + edit.cut(), edit.piece());
              }
              return bytes.toString().getBytes(ISO_8859_1);
            });
  }

  private record Edit(int at, int cut, String piece) {}

  private static Arbitrary<Envelope> labelled(Arbitrary<byte[]> bodies, String usualEncoding) {
    Arbitrary<String> charsets = Arbitraries.of(Charset.availableCharsets().keySet());
    Arbitrary<String> noise = Arbitraries.strings().ofMaxLength(12);
    Arbitrary<String> types =
        Arbitraries.oneOf(
            Arbitraries.of(JSON, "text/plain"),
            Arbitraries.oneOf(charsets, noise).map(name -> JSON + ";charset=" + name));
    Arbitrary<String> encodings =
        Arbitraries.oneOf(
            Arbitraries.just(usualEncoding),
            Arbitraries.oneOf(Arbitraries.of("gzip", "deflate", "1252"), charsets, noise)
                .list()
                .ofMaxSize(3)
                .map(names -> String.join(":", names)));
    return Combinators.combine(types.injectNull(0.3), encodings, bodies)
        .as(
            (type, encoding, body) ->
                message(properties().contentType(type).contentEncoding(encoding), body));
  }

  @Provide
  Arbitrary<Envelope> messages() {
    return Arbitraries.oneOf(
        labelled(Arbitraries.bytes().array(byte[].class).ofMaxSize(300), "deflate"),
        labelled(mutated(SAMPLE), "UTF-8"),
        labelled(mutated(SAMPLE).map(Samples::gzip), "gzip"),
        labelled(mutated(gzip(SAMPLE)), "gzip"));
  }

  @Property(tries = 2000, seed = "5", edgeCases = EdgeCasesMode.NONE)
  void theDecoderAnswersOrGivesAReason(@ForAll("messages") Envelope message) {
    for (Identity identity : List.of(DEFAULTS, NAMED)) {
      try {
        assertThat(identity.of(message).ids().msgId()).isNotEmpty().doesNotContain("\0");
      } catch (Unreadable e) {
        assertThat(e.getMessage()).containsAnyOf("msg-id", "batch-no", "sequence.from");
      }
    }
  }
}
