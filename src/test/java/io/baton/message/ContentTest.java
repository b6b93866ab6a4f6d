package io.baton.message;

import static io.baton.message.Samples.properties;
import static org.assertj.core.api.Assertions.assertThat;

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
}
