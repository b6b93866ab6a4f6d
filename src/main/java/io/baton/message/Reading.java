package io.baton.message;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.w3c.dom.Document;

/** One look at a message. Its body is parsed when a place first asks for it, and at most once. */
final class Reading {
  /** What all of a topic's keys want from a body. */
  record Plan(List<JsonBody.Search> json, boolean xml) {
    static Plan of(Stream<Place> places) {
      List<Place> all = places.toList();
      return new Plan(
          all.stream().flatMap(place -> place.searches().stream()).distinct().toList(),
          all.stream().anyMatch(XmlPath.class::isInstance));
    }
  }

  private final Envelope envelope;
  private final Plan plan;
  private @Nullable JsonBody json;
  private @Nullable Document xml;

  Reading(Envelope envelope, Plan plan) {
    this.envelope = envelope;
    this.plan = plan;
  }

  Envelope envelope() {
    return envelope;
  }

  List<@Nullable Object> json(JsonBody.Search search) {
    if (json == null) {
      json = new JsonBody(envelope, plan.json());
      if (hasBody() && !(plan.xml() && beginsWith("<"))) {
        json.read();
      }
    }
    return json.values(search);
  }

  /** Null if there is no body, or if it is JSON and a key names JSON too. */
  @Nullable Document xml() {
    if (xml == null
        && hasBody()
        && !(plan.json().stream().anyMatch(JsonBody.Search::isNamed) && beginsWith("{"))) {
      xml = XmlBody.parse(envelope);
    }
    return xml;
  }

  /** A pack holds several bodies, and none of them speaks for the whole. */
  private boolean hasBody() {
    return envelope.body().length > 0 && !Split.isPack(envelope);
  }

  /** Whether the body is text that begins so, after any white space. */
  boolean beginsWith(String sign) {
    return BodyText.start(envelope.body(), Content.ofBody(envelope))
        .stripLeading()
        .startsWith(sign);
  }
}
