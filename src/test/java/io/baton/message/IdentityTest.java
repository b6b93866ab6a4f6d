package io.baton.message;

import static io.baton.message.Samples.assertReason;
import static io.baton.message.Samples.headers;
import static io.baton.message.Samples.ids;
import static io.baton.message.Samples.json;
import static io.baton.message.Samples.message;
import static io.baton.message.Samples.properties;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Where ids are found, and which values are one key. */
class IdentityTest {
  @ParameterizedTest
  @CsvSource({"msgID,batchNo", "msgId,batch-no", "MSG_ID,BATCH_NO", "msg-id,batchno"})
  void namesIgnoreCaseAndSeparators(String msgId, String batchNo) {
    assertThat(ids(message(headers(msgId, "m", batchNo, "b"), ""))).isEqualTo(new Ids("m", "b"));
    assertThat(ids(json("{\"%s\":\"m\",\"%s\":\"b\"}".formatted(msgId, batchNo))))
        .isEqualTo(new Ids("m", "b"));
  }

  @Test
  void aHeaderComesBeforeTheBodyAndThatBeforeTheProperty() {
    String body = "{\"msgID\":\"body\",\"batchNo\":\"b\"}";

    assertThat(ids(message(headers("msgID", "header").messageId("p"), body)))
        .isEqualTo(new Ids("header", "b"));
    assertThat(ids(message(properties().messageId("p"), body))).isEqualTo(new Ids("body", "b"));
    assertThat(ids(message(properties().messageId("p"), "{\"in\":" + body + "}")))
        .isEqualTo(new Ids("p", null));
  }

  @Test
  void aPlaceThatIsSetIsTheOnlyOne() {
    Identity set =
        new Identity(
            "t.",
            new Identity.Spelling(
                "property:correlation-id", "json:/orders/1/no", null, null, null));
    String body = "{\"orders\":[{\"no\":1},{\"no\":2}]}";

    assertThat(
            set.of(message(headers("msgID", "x", "batchNo", "y").correlationId("c"), body)).ids())
        .isEqualTo(new Ids("c", "2"));
    assertReason(set, message(headers("msgID", "x"), body))
        .contains("the property correlation_id", "t.msg-id");
  }

  @Test
  void everyFormOf42IsOneKey() {
    for (Object value :
        List.of(
            (byte) 42,
            (short) 42,
            42,
            42L,
            42f,
            42d,
            new BigDecimal("42.00"),
            "42",
            "42".getBytes(UTF_8))) {
      assertThat(ids(message(headers("msgID", value, "batchNo", value), "")))
          .isEqualTo(new Ids("42", "42"));
    }
  }

  @ParameterizedTest
  @CsvSource({
    "42,42",
    "42.0,42",
    "4.2e1,42",
    "4200,4200",
    "-0.0,0",
    "9223372036854775809,9223372036854775809",
    "12345678901234567890123.0,12345678901234567890123"
  })
  void aJsonNumberKeepsEveryDigit(String number, String key) {
    assertThat(ids(json("{\"msgID\":" + number + "}")).msgId()).isEqualTo(key);
  }

  @ParameterizedTest
  @ValueSource(strings = {"042", "42.0", "AB", "é", "e\u0301", "a ", "订单/%'\"\n", "😀"})
  void textIsKeptAsItIs(String id) {
    String quoted = id.replace("\"", "\\\"").replace("\n", "\\n");

    assertThat(ids(message(headers("msgID", id), "")).msgId()).isEqualTo(id);
    assertThat(ids(json("{\"msgID\":\"" + quoted + "\"}")).msgId()).isEqualTo(id);
  }

  @Test
  void anIdHasAtMost255Characters() {
    assertThat(ids(message(headers("msgID", "😀".repeat(255)), "")).msgId()).hasSize(510);
    assertReason(message(headers("msgID", "x".repeat(256)), ""))
        .contains("msgID is longer than 255");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {}                            | msgID is missing or empty
          {"msgID":null}                | msgID is missing or empty
          {"msgID":""}                  | msgID is missing or empty
          {"msgID":{"a":1}}             | msgID is an object
          {"msgID":[1]}                 | msgID is an array
          {"msgID":false}               | msgID is a boolean
          {"msgID":"a\\u0000"}          | msgID holds NUL
          {"msgID":"\\ud83d"}           | msgID holds half a surrogate pair
          {"msgID":1e300}               | msgID is longer than 255
          {"msgID":1e999999999}         | msgID is longer than 255
          {"msgID":1e99999999999}       | an impossible number
          {"msgID":1,"msg_id":2}        | msgID is spelt twice
          {"msgID":1,"msgID":1,"msgID":2} | msgID is spelt twice
          """)
  void anUnusableFieldNamesItsCauseAndTheSetting(String body, String reason) {
    assertReason(json(body)).contains(reason, "baton.topics.t.msg-id");
  }

  @Test
  void anUnusableHeaderNamesItsCause() {
    assertReason(message(headers("msgID", 1, "MSG_ID", 2), "")).contains("spelt twice");
    assertReason(message(headers("msgID", new byte[] {-1}), "")).contains("not UTF-8");
    assertReason(message(headers("msgID", 0x1p53), "")).contains("may have lost digits");
    assertReason(message(properties().messageId("a\uFFFD"), "")).contains("not UTF-8");
    assertReason(message(headers("msgID", 1, "batchNo", true), ""))
        .contains("batchNo is a boolean", "baton.topics.t.batch-no");
  }

  @Test
  void twoSpellingsMayAgree() {
    assertThat(ids(message(headers("msgID", 1, "MSG_ID", "1"), "")).msgId()).isEqualTo("1");
    assertThat(ids(json("{\"msgID\":1.0,\"msg_id\":\"1\"}")).msgId()).isEqualTo("1");
  }

  @Test
  void aNullOrEmptyBatchNoIsNone() {
    assertThat(ids(message(headers("msgID", 1, "batchNo", null), "")).batchNo()).isNull();
    assertThat(ids(message(headers("msgID", 1, "batchNo", ""), "")).batchNo()).isNull();
    assertThat(ids(json("{\"msgID\":1,\"batchNo\":null}")).batchNo()).isNull();
  }

  @Test
  void aFieldThatAHeaderOverridesMayHoldAnything() {
    String body = "{\"msgID\":\"" + "x".repeat(300) + "\",\"batchNo\":7}";

    assertThat(ids(message(headers("msgID", "m"), body))).isEqualTo(new Ids("m", "7"));
  }

  @Test
  void aMessageOfABatchNeedsAnIntegerForItsNumber() {
    Identity numbered =
        new Identity("t.", new Identity.Spelling(null, null, "json:/n", null, null));
    String body = "{\"msgID\":1,\"batchNo\":2,\"n\":%s}";

    for (String seven : List.of("7", "7.0", "\"007\"")) {
      assertThat(numbered.of(json(body.formatted(seven))).number()).isEqualTo(7);
    }
    for (String bad : List.of("1.5", "\"x\"", "1e18")) {
      assertReason(numbered, json(body.formatted(bad)))
          .contains("not an integer", "t.sequence.from");
    }
    assertReason(numbered, json(body.formatted("null"))).contains("missing", "t.sequence.from");
    assertThat(numbered.of(json("{\"msgID\":1}")).number()).isNull();
  }
}
