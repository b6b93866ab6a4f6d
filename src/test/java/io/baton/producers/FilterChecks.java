package io.baton.producers;

import static io.baton.forms.Messages.gzip;
import static io.baton.forms.Messages.ids;
import static io.baton.producers.Flow.json;
import static io.baton.producers.Flow.noHeaders;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;

/** Two topics that take different messages from one exchange. */
final class FilterChecks {
  private FilterChecks() {}

  static void addTo(Stage stage) {
    Flow paid = stage.topic().set("filter", "${header.batonType} == 'paid'");
    Flow urgent =
        stage.topic().set("exchange", paid.name()).set("filter", "${body} contains 'très'");
    paid.check("two topics filter one exchange", topic -> oneExchange(paid, urgent));
  }

  private static void oneExchange(Flow paid, Flow urgent) {
    paid.publish(ids("1", "a").type("paid"), "{}");
    paid.publish(ids("2", "a").type("viewed"), "{'note':'très'}");
    paid.publish(noHeaders().type("heartbeat"), "It has no id, and neither topic wants it.");
    paid.publish(
        ids("3", "a").contentType("application/json; charset=ISO-8859-1").contentEncoding("gzip"),
        gzip(json("{'note':'très'}").getBytes(ISO_8859_1)));
    // The id of a message that was turned down has not been recorded.
    paid.publish(ids("2", "a").type("paid"), "{}");
    paid.publish(ids("4", "a").type("paid"), "{'note':'très'}");

    paid.expectBatch("a", "1", "2", "4");
    urgent.expectBatch("a", "2", "3", "4");
    for (Flow topic : List.of(paid, urgent)) {
      topic.awaitCount("filtered", 3);
      assertThat(topic.count("duplicates")).isZero();
      assertThat(topic.takeDead(0)).isEmpty();
    }
  }
}
