package io.baton.message;

import static io.baton.message.Samples.assertReason;
import static io.baton.message.Samples.batchedBy;
import static io.baton.message.Samples.headers;
import static io.baton.message.Samples.json;
import static io.baton.message.Samples.message;
import static io.baton.message.Samples.valueOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** How keys are spelt, and what they find. */
class KeyTest {
  private static final Envelope ORDER =
      Marks.published(
          message(
              headers("a + b", "odd", "tenant", "t/1%"),
              "{\"no\":7,\"after\":null,\"before\":{\"id\":9}}"),
          "shop",
          "order.4711.paid");

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      textBlock =
          """
          routing-key                                   ; order.4711.paid
          routing-key:2                                 ; 4711
          routing-key:4                                 ;
          header:tenant                                 ; t/1%
          header:tenant + json:/no                      ; t%2F1%25/7
          json:/after/id | json:/before/id              ; 9
          json:/no + json:/after | routing-key:1        ; order
          json:/no + json:/after | header:tenant        ; t%2F1%25
          header:a + b                                  ; odd
          digest:/after,/none                           ;
          """)
  void findsItsValue(String key, String value) {
    assertThat(valueOf(key, ORDER)).isEqualTo(value);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "json:/a,json:/b",
        "json:/a+json:/b",
        "json:/a|json:/b",
        "json:/a json:/b",
        "json:/a + /b",
        "json:/a + jsn:/b",
        "json:/a +",
        "json:a",
        "json:",
        "routing-key:0",
        "routing-key:x",
        "digest:a",
        "digest:/a,",
        "xpath:/a[",
        "xpath:$a",
        "xpath:nope(1)",
        "xpath:/a,xpath:/b",
        "property:priority",
        "header:",
        "generate",
        "orderNo",
        ""
      })
  void aMistakeSaysHowToWriteIt(String key) {
    assertThatThrownBy(() -> KeyParser.parse(key))
        .isInstanceOf(KeyParser.Mistake.class)
        .message()
        .containsAnyOf("as in", "such as", "must be", "comes", "alone");
  }

  @ParameterizedTest
  @ValueSource(strings = {"json:/a,/b", "header:a,b", "json:/lines[0]/no", "header:a + b"})
  void anOddNameIsDoubted(String key) {
    assertThat(KeyParser.doubts(key)).hasSize(1);
  }

  @Test
  void aDigestOfValuesIgnoresTheirSpellingAndAllElse() {
    String key = "digest:/id,/row";
    String digest =
        valueOf(key, json("{\"id\":1,\"row\":{\"a\":\"é\",\"b\":[1.0,null]},\"ts\":1}"));

    assertThat(
            valueOf(
                key, json("{\"ts\":2, \"row\":{\"b\":[1,null],\"a\":\"\\u00e9\"}, \"id\":1e0}")))
        .isEqualTo(digest);
    assertThat(valueOf(key, json("{\"id\":\"1\",\"row\":{\"a\":\"é\",\"b\":[1,null]}}")))
        .isNotEqualTo(digest);
    assertThat(valueOf(key, json("{\"id\":1,\"row\":{\"a\":\"é\",\"b\":[null,1]}}")))
        .isNotEqualTo(digest);
  }

  /**
   * Ledgers hold these values. If one changed, a resend after an upgrade would be handled again.
   */
  @Test
  void digestsNeverChange() {
    assertThat(valueOf("digest", ORDER))
        .isEqualTo("fc3294de91935ad9c44727deae8d6f5216e8cdb51bf0773c2fc8f30b2ba4bc41");
    assertThat(valueOf("digest:/no,/before,/none", ORDER))
        .isEqualTo("f19c3f638c2fc9fb4c4ff7063a4d0b56bea3e642dcbcd0edcd5a1bfebd5455a2");
  }

  @Test
  void aJoinedValueHasTheLimitOfAnId() {
    assertReason(batchedBy("header:a + header:a"), message(headers("a", "x".repeat(128)), ""))
        .contains("longer than 255", "t.batch-no");
  }
}
