package io.baton.producers;

import static io.baton.forms.Messages.utf8;
import static io.baton.producers.Flow.noHeaders;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;

import io.baton.demo.Call;
import io.baton.producers.Flow.Dead;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Ids in XML bodies. */
final class XmlChecks {
  private XmlChecks() {}

  static void addTo(Stage stage) {
    stage
        .topic()
        .set("msg-id", "xpath:/order/event")
        .set("batch-no", "xpath:/order/@no")
        .check("XML in any encoding or namespace is one batch", XmlChecks::forms)
        .check("XML that is broken or has two values is refused", XmlChecks::refused)
        .check("no external entity or DTD is loaded", XmlChecks::entities);
  }

  private static String order(String batchNo, String event) {
    return "<order no='%s'><event>%s</event></order>".formatted(batchNo, event);
  }

  private static void forms(Flow topic) {
    List<byte[]> bodies =
        List.of(
            utf8(order("é7", "\n  plain\n")),
            utf8("\uFEFF" + order("é7", "mark")),
            order("é7", "wide").getBytes(UTF_16),
            ("<?xml version='1.0' encoding='ISO-8859-1'?>" + order("é7", "latin"))
                .getBytes(ISO_8859_1),
            utf8("<order xmlns='urn:shop' no='é7'><event>default</event></order>"),
            utf8("<s:order xmlns:s='urn:shop' no='é7'><s:event>prefix</s:event></s:order>"),
            utf8(order("&#233;7", "a&amp;<![CDATA[<b>]]>")));
    bodies.forEach(body -> topic.publish(noHeaders().contentType("application/xml"), body));

    assertThat(
            topic.expectBatch("é7", "plain", "mark", "wide", "latin", "default", "prefix", "a&<b>"))
        .map(Call::bytes)
        .containsExactlyElementsOf(bodies);
  }

  private static void refused(Flow topic) {
    List<String> bodies =
        List.of(
            "<order no='8'><event>cut</event>",
            "<order no='8'><event>1</event><event>2</event></order>",
            order("8", "<a>1</a><b>2</b>"),
            "<order no='8'/>");
    bodies.forEach(body -> topic.publish(noHeaders(), utf8(body)));
    topic.publish(order("8", "fine"));

    topic.expectBatch("8", "fine");
    List<Dead> dead = topic.takeDead(bodies.size());
    assertThat(dead).map(Dead::body).isEqualTo(bodies);
    assertThat(dead.get(0).reason()).contains("XML", "line 1");
    assertThat(dead.get(3).reason()).contains("msg-id");
  }

  /** Were the DTD loaded, it would give the second order a number. */
  private static void entities(Flow topic) throws IOException {
    Path folder = topic.stage().rig().scope().folder("xml");
    Path text = Files.writeString(folder.resolve("text"), "from-the-file");
    Path dtd = Files.writeString(folder.resolve("order.dtd"), "<!ATTLIST order no CDATA '9'>");
    topic.publish(
        "<!DOCTYPE order [<!ENTITY e SYSTEM '%s'>]>".formatted(text.toUri()) + order("9", "&e;"),
        "<!DOCTYPE order SYSTEM '%s'><order><event>dtd</event></order>".formatted(dtd.toUri()),
        order("9", "last"));

    topic.expectBatch("9", "last");
    topic.expectBatch(null, "dtd");
    assertThat(topic.takeDead(1).get(0).reason())
        .contains("entity")
        .doesNotContain("from-the-file");
  }
}
