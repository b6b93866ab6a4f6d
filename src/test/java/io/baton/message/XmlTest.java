package io.baton.message;

import static io.baton.message.Samples.assertReason;
import static io.baton.message.Samples.batchedBy;
import static io.baton.message.Samples.message;
import static io.baton.message.Samples.properties;
import static io.baton.message.Samples.valueOf;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.Charset;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What XPath finds, and which XML is refused. */
class XmlTest {
  private static final String NUMBER = "xpath:/order/@no";

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '"',
      textBlock =
          """
          /order/@no               ; <order xmlns='u' no='7'/>                           ; 7
          /order/no                ; <p:order xmlns:p='u'><p:no> 7 </p:no></p:order>     ; 7
          /p:order/@no             ; <p:order xmlns:p='u' no='7'/>                       ; 7
          /order/no                ; <order><no>a&amp<!-- b --><![CDATA[<]]></no></order> ; broken
          /order/no                ; <order><no>a<!-- b --><![CDATA[<]]></no></order>    ; a<
          //line[@kind='a' or 0]   ; <o><line kind='b'>1</line><line kind='a'>2</line></o> ; 2
          /o/div | /o/or           ; <o><or>3</or></o>                                   ; 3
          concat(/o/@a, '-', /o/@b); <o a='1' b='2'/>                                    ; 1-2
          /o/line                  ; <o><line>1</line><line>2</line></o>                 ; twice
          /o                       ; <o><line>1</line></o>                               ; holds other elements
          """)
  void findsOneValueOrRefuses(String path, String body, String expected) {
    Envelope message = message(properties(), body);
    if (expected.matches("[a-z ]{5,}")) {
      assertReason(batchedBy("xpath:" + path), message).contains(expected);
    } else {
      assertThat(valueOf("xpath:" + path, message)).isEqualTo(expected);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "UTF-8,UTF-8,true",
    "UTF-16LE,UTF-16,true",
    "UTF-16BE,UTF-16,false",
    "windows-1252,windows-1252,false",
    "UTF-8,utf-16,false",
    "UTF-8,ISO-8859-1,true"
  })
  void readsTheEncodingThatTheBytesHave(String real, String declared, boolean mark) {
    String text =
        (mark ? "\uFEFF" : "")
            + "<?xml version=\"1.0\" encoding=\""
            + declared
            + "\"?>\r\n<order no=\"é€\"/>\r\n";
    assertThat(valueOf(NUMBER, message(properties(), text.getBytes(Charset.forName(real)))))
        .isEqualTo("é€");
  }

  /** A parser that passed over the entity would take "a1" and "a2" for one. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "<!DOCTYPE order [<!ENTITY e '1'>]><order no='a&e;'/>",
        "<!DOCTYPE order SYSTEM 'none.dtd'><order no='a&e;'/>",
        "<!DOCTYPE order SYSTEM 'none.dtd'><order no='a'>&e;</order>",
        "<order no='a&e;'/>"
      })
  void anEntityOfADoctypeIsNeverReadAndNeverPassedOver(String body) {
    assertReason(batchedBy(NUMBER), message(properties(), body)).contains("broken");
  }

  @Test
  void aDoctypeAloneDoesNoHarm() {
    assertThat(
            valueOf(
                NUMBER,
                message(
                    properties(), "<!DOCTYPE order SYSTEM 'none.dtd'><order no='&#55;&amp;'/>")))
        .isEqualTo("7&");
  }

  @Test
  void eachLimitIsNamed() {
    String attributes =
        IntStream.range(0, 1001).mapToObj(i -> " a" + i + "=''").collect(Collectors.joining());
    for (String inner :
        List.of(
            "<a>".repeat(100) + "</a>".repeat(100),
            "<a/>".repeat(100_000),
            "<a" + attributes + "/>",
            "x".repeat(4 << 20))) {
      assertReason(batchedBy(NUMBER), message(properties(), "<order no='7'>" + inner + "</order>"))
          .contains("limit");
    }
  }
}
