package io.baton.message;

import static io.baton.message.Samples.batchedBy;
import static io.baton.message.Samples.headers;
import static io.baton.message.Samples.message;
import static io.baton.message.Samples.valueOf;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.EdgeCasesMode;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.Tuple;

/** What holds for every key. */
class AnyKeyTest {
  private static final String UP_TO_THREE =
      "header:0 + header:1 + header:2 | header:0 + header:1 | header:0";

  /** From so few pieces that a careless join would often make one text of two lists. */
  @Provide
  Arbitrary<List<List<String>>> lists() {
    Arbitrary<String> part =
        Arbitraries.of("a", "/", "%", "%2F", "2F", "25")
            .list()
            .ofMinSize(1)
            .ofMaxSize(2)
            .map(pieces -> String.join("", pieces));
    return part.list().ofMinSize(1).ofMaxSize(3).list().ofSize(200);
  }

  @Property(tries = 20, seed = "14", shrinking = ShrinkingMode.OFF)
  void differentListsOfPartsNeverGiveOneKey(@ForAll("lists") List<List<String>> lists) {
    assertThat(lists.stream().distinct().map(AnyKeyTest::joined)).doesNotHaveDuplicates();
  }

  private static String joined(List<String> parts) {
    Object[] pairs =
        IntStream.range(0, parts.size())
            .boxed()
            .flatMap(i -> Stream.of(i.toString(), parts.get(i)))
            .toArray();
    return valueOf(UP_TO_THREE, message(headers(pairs), ""));
  }

  @Provide
  Arbitrary<String> keys() {
    Arbitrary<String> xpath =
        Arbitraries.of(
                "/a",
                "//b",
                "/@n",
                "[1]",
                "[",
                "]",
                "/..",
                "/*",
                "/text()",
                "count(",
                ")",
                " div 0",
                " | ",
                "p:b",
                "'x'",
                "string(.)",
                " and ",
                "-",
                "/namespace::*",
                "id('x')")
            .list()
            .ofMinSize(1)
            .ofMaxSize(4)
            .map(pieces -> "xpath:" + String.join("", pieces));
    Arbitrary<String> place =
        Arbitraries.frequencyOf(
            Tuple.of(
                6,
                Arbitraries.of(
                    "header:h",
                    "property:type",
                    "json:/a",
                    "json:/a/0/b",
                    "json:/",
                    "json:/~",
                    "routing-key",
                    "routing-key:2",
                    "digest",
                    "digest:/a,/n")),
            Tuple.of(3, xpath),
            Tuple.of(1, Arbitraries.strings().ofMaxLength(6).map(noise -> "json:/" + noise)));
    return Combinators.combine(
            place, Arbitraries.of(" + ", " | ", " | ", " + ", ","), place.injectNull(0.4))
        .as((one, sign, other) -> other == null ? one : one + sign + other);
  }

  @Provide
  Arbitrary<byte[]> bodies() {
    return Arbitraries.of(
            "{\"a\":[{\"b\":1e3},\"é\"],\"n\":100e21}",
            "[{\"a\":1},[2],\"3\"]",
            "<?xml version='1.0' encoding='UTF-8'?><!DOCTYPE a [<!ENTITY e 'x'>]><a n='1' xmlns:p='u'><p:b>&#233;<![CDATA[x]]></p:b><b/></a>")
        .flatMap(sample -> AnyBodyTest.mutated(sample.getBytes(UTF_8)));
  }

  @Property(tries = 3000, seed = "14", edgeCases = EdgeCasesMode.NONE)
  void theEvaluatorAnswersOrGivesAReason(
      @ForAll("keys") String key, @ForAll("bodies") byte[] body) {
    Envelope message = Marks.published(message(headers("h", 1), body), "x", "a..b");
    try {
      assertThat(batchedBy(key).of(message).ids().batch()).isNotEmpty().doesNotContain("\0");
    } catch (KeyParser.Mistake e) {
      assertThat(e.getMessage()).isNotBlank();
    } catch (Unreadable e) {
      assertThat(e.getMessage()).contains("t.batch-no");
    }
  }

  @Property(tries = 1000, seed = "14", edgeCases = EdgeCasesMode.NONE)
  void aSplitGivesElementsOrAReason(@ForAll("bodies") byte[] body) {
    for (String split : List.of("json:", "json:/a", Split.SPRING_BATCH)) {
      Identity identity = new Identity("t.", new Identity.Spelling(null, null, null, null, split));
      try {
        Envelope delivery =
            message(
                split.startsWith("json")
                    ? headers()
                    : headers("springBatchFormat", "lengthHeader4"),
                body);
        assertThat(identity.split(delivery)).allMatch(Marks::isSingle);
      } catch (Unreadable e) {
        assertThat(e.getMessage()).contains("t.split");
      }
    }
  }
}
