package io.baton.message;

import static io.baton.message.Samples.headers;
import static io.baton.message.Samples.message;
import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.util.Date;
import java.util.List;
import java.util.Map;
import org.apache.camel.Exchange;
import org.apache.camel.Message;
import org.apache.camel.impl.DefaultCamelContext;
import org.apache.camel.support.DefaultExchange;
import org.junit.jupiter.api.Test;

class HeadersTest {
  private final Exchange exchange = new DefaultExchange(new DefaultCamelContext());
  private final Message route = exchange.getMessage();

  private Headers show(Envelope envelope) {
    Headers headers = new Headers(envelope);
    headers.showOn(exchange);
    return headers;
  }

  @Test
  void aRouteSeesEachTypeAndLeavesItUnchanged() {
    Object[] pairs = {
      "table",
      Map.of("list", List.of("é", 1L)),
      "time",
      new Date(1000),
      "decimal",
      new BigDecimal("1.50"),
      "bytes",
      new byte[] {-1},
      "nothing",
      null
    };
    Envelope sent = message(headers(pairs).contentEncoding("gzip:UTF-8"), "body");

    Envelope read = show(sent).read(route);

    for (int i = 0; i < pairs.length; i += 2) {
      assertThat(route.getHeaders()).containsEntry((String) pairs[i], pairs[i + 1]);
    }
    assertThat(read.properties()).isSameAs(sent.properties());
    assertThat(read.body()).isSameAs(sent.body());
  }

  @Test
  void camelsHeadersAreKeptFromTheRouteAndStored() {
    Headers shown = show(message(headers("camelHttpUri", "x", "org.apache.camel.a", 1), ""));
    assertThat(route.getHeaders()).isEmpty();

    route.setHeader("added", 2);

    assertThat(shown.read(route).headers())
        .containsOnlyKeys("camelHttpUri", "org.apache.camel.a", "added");
    assertThat(exchange.getProperty(Headers.PRODUCER_HEADERS))
        .isEqualTo(Map.of("camelHttpUri", "x", "org.apache.camel.a", 1));
  }

  @Test
  void namesThatDifferOnlyInCaseBothSurvive() {
    Headers shown = show(message(headers("a", 1, "A", 2, "gone", 3), ""));

    route.removeHeader("gone");

    assertThat(shown.read(route).headers()).isEqualTo(Map.of("a", 1, "A", 2));
  }

  @Test
  void aProducerCannotSetTheNumberThroughBatonsHeader() {
    Identity identity =
        new Identity("t.", new Identity.Spelling(null, null, "header:n", null, null));
    Envelope sent = message(headers("msgID", 1, "batchNo", 2, "n", 3, "batonSequence", 9), "");

    identity.setOn(route, identity.of(show(sent).readWithIds(route)));

    assertThat(identity.numberOf(route, Ids.of(route))).isEqualTo(3);
  }
}
