package io.baton.message;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonPointer;
import com.rabbitmq.client.AMQP.BasicProperties;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Where in a message a value is: {@code header:NAME}, {@code property:NAME} or {@code
 * json:/pointer}.
 */
public sealed interface Place {
  /** Returns nothing if the text is none of the three forms. */
  static Optional<Place> parse(String text) {
    String name = text.substring(text.indexOf(':') + 1);
    if (text.startsWith("header:") && !name.isEmpty()) {
      return Optional.of(new Header(name, true));
    }
    if (text.startsWith("property:")) {
      return Property.ALL.keySet().stream()
          .filter(known -> spells(name, known))
          .findAny()
          .map(Property::new);
    }
    return text.startsWith("json:/") && text.length() <= 1000
        ? Optional.of(new Field(JsonPointer.compile(name), true))
        : Optional.empty();
  }

  /** Whether two names are the same but for letter case, '_' and '-'. */
  static boolean spells(String one, String other) {
    return one.equals(other) || bare(one).equalsIgnoreCase(bare(other));
  }

  private static String bare(String name) {
    return name.replace("_", "").replace("-", "");
  }

  /**
   * A header.
   *
   * @param exactFirst whether a header of exactly this name wins over other spellings
   */
  record Header(String name, boolean exactFirst) implements Place {
    List<@Nullable Object> values(Envelope envelope) {
      Map<String, @Nullable Object> headers = envelope.headers();
      boolean exact = exactFirst && headers.containsKey(name);
      List<@Nullable Object> values = new ArrayList<>(1);
      headers.forEach(
          (spelling, value) -> {
            if (exact ? spelling.equals(name) : spells(spelling, name)) {
              values.add(value);
            }
          });
      return values;
    }

    @Override
    public String toString() {
      return "the header " + name;
    }
  }

  /** An AMQP property. */
  record Property(String name) implements Place {
    private static final Map<String, Function<BasicProperties, @Nullable String>> ALL =
        Map.of(
            "message_id",
            BasicProperties::getMessageId,
            "correlation_id",
            BasicProperties::getCorrelationId,
            "type",
            BasicProperties::getType,
            "app_id",
            BasicProperties::getAppId,
            "user_id",
            BasicProperties::getUserId,
            "reply_to",
            BasicProperties::getReplyTo,
            "cluster_id",
            BasicProperties::getClusterId);

    List<@Nullable Object> values(Envelope envelope) {
      String value = requireNonNull(ALL.get(name)).apply(envelope.properties());
      // The client has put this character in place of any bytes that are not UTF-8.
      if (value != null && value.indexOf(0xFFFD) >= 0) {
        throw new Unreadable(
            "The property " + name + " is bytes that are not UTF-8; send it as text");
      }
      return Collections.singletonList(value);
    }

    @Override
    public String toString() {
      return "the property " + name;
    }
  }

  /**
   * A value in a JSON body.
   *
   * @param named whether a setting names this field, in which case names match exactly and the body
   *     must be JSON
   */
  record Field(JsonPointer pointer, boolean named) implements Place {
    @Override
    public String toString() {
      return "the JSON field " + pointer;
    }
  }
}
