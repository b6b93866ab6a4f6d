package io.baton.message;

import static io.baton.message.Samples.properties;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.Charset;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ContentTest {
  @ParameterizedTest
  @CsvSource({
    "application/json,UTF-8,application/json,",
    "application/json,utf8,application/json,",
    "application/json,1252,application/json; charset=windows-1252,",
    "application/json,gzip:UTF-8,application/json,gzip",
    "text/plain,'gzip, UTF-8',text/plain; charset=UTF-8,gzip",
    "text/plain; charset=GBK,UTF-8,text/plain; charset=GBK,",
    ",1252,text/plain; charset=windows-1252,",
    ",deflate,,deflate",
    "image/png,binary,image/png,"
  })
  void httpGetsTheCharsetInTheTypeAndOnlyCompressionsInTheEncoding(
      String type, String encoding, String httpType, String httpEncoding) {
    Content content = Content.of(properties().contentType(type).contentEncoding(encoding).build());

    assertThat(content.httpType()).isEqualTo(httpType);
    assertThat(content.httpEncoding()).isEqualTo(httpEncoding);
  }

  @Test
  @Timeout(10)
  void unknownCharsetsCostNoSearchOfTheClassPath() {
    var labels = Samples.properties().contentEncoding("a,b,c,cp999,".repeat(20)).build();
    for (int i = 0; i < 2000; i++) {
      assertThat(Content.of(labels).compressions()).hasSize(80);
    }
  }

  @Test
  void everyCharsetIsKnownByItsNameInAnyCase() {
    for (Charset charset : Charset.availableCharsets().values()) {
      String name = charset.name().toUpperCase(Locale.ROOT);
      assertThat(new Content(null, List.of(), name).knownCharset()).contains(charset);
    }
    assertThat(new Content(null, List.of(), "Latin1").knownCharset()).isPresent();
    assertThat(new Content(null, List.of(), "\u212AOI8-R").knownCharset()).isEmpty();
  }
}
