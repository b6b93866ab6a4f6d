package io.baton.message;

import static io.baton.message.Samples.JSON;
import static io.baton.message.Samples.assertReason;
import static io.baton.message.Samples.gzip;
import static io.baton.message.Samples.headers;
import static io.baton.message.Samples.ids;
import static io.baton.message.Samples.json;
import static io.baton.message.Samples.message;
import static io.baton.message.Samples.properties;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.zip.Deflater;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Ids in bodies, whatever their label, charset and compression. */
class BodyTest {
  private static final String BODY = "{\"msgID\":\"m\",\"batchNo\":\"é\"}";
  private static final Ids IDS = new Ids("m", "é");

  /** With a message_id, so that a body which is passed over gives wrong ids and no refusal. */
  private static Envelope labelled(String type, String encoding, byte[] body) {
    return message(
        properties().messageId("random").contentType(type).contentEncoding(encoding), body);
  }

  @ParameterizedTest
  @CsvSource({
    "text/plain,,UTF-8,é",
    "application/octet-stream,,UTF-8,é",
    ",,UTF-8,é",
    ",,UTF-16LE,é",
    ",,UTF-16BE,é",
    ",,UTF-32LE,é",
    "application/json; charset=GBK,,GBK,订单",
    "text/plain;Charset=\"iso-8859-1\",,ISO-8859-1,é",
    "text/plain; charset='gbk',,GBK,订单",
    ",UTF-8,UTF-8,é",
    ",utf8,UTF-8,é",
    ",utf-16,UTF-8,é",
    ",1252,windows-1252,€",
    ",28591,ISO-8859-1,é",
    ",932,windows-31j,①～",
    ",cp949,x-windows-949,똠",
    ",936,GBK,订单",
    ",850,IBM850,é"
  })
  void jsonIsReadInItsCharset(String type, String encoding, Charset charset, String batchNo) {
    byte[] body = BODY.replace("é", batchNo).getBytes(charset);

    assertThat(ids(labelled(type, encoding, body))).isEqualTo(new Ids("m", batchNo));
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32BE"})
  void marksAndBlankLinesArePassedOver(Charset charset) {
    for (String start : List.of("\uFEFF", "\uFEFF\uFEFF", "\uFEFF\r\n", "\r\n".repeat(300))) {
      byte[] body = (start + BODY.replace(",", ",\r\n")).getBytes(charset);

      assertThat(ids(labelled(null, "UTF-8", body))).isEqualTo(IDS);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"gzip", "GZIP", "x-gzip", "gzip:UTF-8", "gzip, UTF-8"})
  void gzipIsInflated(String encoding) {
    assertThat(ids(labelled(null, encoding, gzip(BODY.getBytes(UTF_8))))).isEqualTo(IDS);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void deflateIsInflatedWithOrWithoutItsHeader(boolean bare) {
    Deflater deflater = new Deflater(6, bare);
    deflater.setInput(BODY.getBytes(UTF_8));
    deflater.finish();
    byte[] out = new byte[200];
    byte[] body = Arrays.copyOf(out, deflater.deflate(out));
    deflater.end();

    assertThat(ids(labelled(null, "deflate", body))).isEqualTo(IDS);
  }

  @ParameterizedTest
  @CsvSource({
    ",,''",
    "application/json,gzip,''",
    "application/x-java-serialized-object,,aced000574000178",
    "application/octet-stream; charset=binary,,00ff80",
    ",,7b0001ff",
    ",,7b00",
    ",,00000100",
    ",,00010000",
    "application/json,,fffe",
    ",,fffe00dc00dc",
    ",zstd,28b52ffd"
  })
  void aBodyThatIsNoJsonHasNoIds(String type, String encoding, String hex) {
    assertThat(ids(labelled(type, encoding, HexFormat.of().parseHex(hex))))
        .isEqualTo(new Ids("random", null));
  }

  @Test
  void aByteOrderMarkWinsOverTheLabel() {
    assertThat(ids(labelled(null, "1252", ("\uFEFF" + BODY).getBytes(UTF_8)))).isEqualTo(IDS);
  }

  /** A lenient decoder would read each of these as the same id as some other bytes. */
  @ParameterizedTest
  @CsvSource({
    "UTF-8,ff",
    "UTF-8,c1a1",
    "UTF-8,eda0bdedb880",
    "UTF-16LE,00dc",
    "UTF-16BE,d83d0061",
    "UTF-32BE,00110000"
  })
  void malformedBytesInAnIdAreRefused(Charset charset, String hex) {
    ByteArrayOutputStream body = new ByteArrayOutputStream();
    body.writeBytes("{\"msgID\":\"".getBytes(charset));
    body.writeBytes(HexFormat.of().parseHex(hex));
    body.writeBytes("\"}".getBytes(charset));

    assertReason(labelled(null, null, body.toByteArray())).contains("is not " + charset);
  }

  @Test
  void theBodyIsNotReadIfTheHeadersHaveBothIds() {
    assertThat(ids(message(headers("msgID", "m", "batchNo", "é").contentType(JSON), "{broken")))
        .isEqualTo(IDS);
  }

  @ParameterizedTest
  @ValueSource(strings = {"// a\r\n", "# a\n", "/* a\n */ ", "```json\n"})
  void anObjectBehindACommentIsRefusedAndOtherTextIsNot(String start) {
    assertReason(labelled(null, null, (start + BODY).getBytes(UTF_8))).contains("broken at line 1");
    assertThat(ids(labelled(null, null, (start + "text " + BODY).getBytes(UTF_8))))
        .isEqualTo(new Ids("random", null));
  }

  @Test
  void pythonsNanMayStandAnywhereButInAnId() {
    assertThat(ids(json("{\"a\":[NaN,-Infinity]," + BODY.substring(1)))).isEqualTo(IDS);
    assertReason(json("{\"msgID\":NaN}")).contains("msgID is NaN or infinite");
  }

  @Test
  void springsPackIsOneMessage() {
    var pack = headers("msgID", "pack", "springBatchFormat", "lengthHeader4").contentType(JSON);

    assertThat(ids(message(pack, "\0\0\0\2{}\0\0\0\2{}"))).isEqualTo(new Ids("pack", null));
  }

  @Test
  void brokenJsonNamesTheLineAndColumn() {
    assertReason(json("{\"msgID\":1,\r\n  oops}")).contains("broken at line 2, column 3");
    assertReason(json(BODY + "\n" + BODY)).contains("more than one JSON value at line 2, column 1");
    assertReason(labelled(null, null, "{\"msgID\":1".getBytes(UTF_8))).contains("broken at line 1");
  }

  @Test
  void jsonUnderAWrongOrUnknownLabelIsRefused() {
    byte[] body = BODY.getBytes(UTF_8);

    assertReason(labelled(null, null, BODY.getBytes(ISO_8859_1)))
        .contains("not UTF-8", "content_type");
    assertReason(labelled(null, "utf-8-sig", body)).contains("content_encoding \"utf-8-sig\"");
    assertReason(labelled(null, "gzip:utf_8", gzip(body))).contains("content_encoding \"utf_8\"");
    assertReason(labelled("text/plain; charset=ansi", null, body)).contains("\"ansi\"", "unknown");
    assertReason(labelled(null, "gzip", body)).contains("content_encoding", "Not in GZIP format");
    assertReason(labelled(JSON, null, gzip(body))).contains("content_encoding");
  }
}
