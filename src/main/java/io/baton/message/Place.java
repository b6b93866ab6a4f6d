package io.baton.message;

import static java.util.Objects.requireNonNull;

import com.rabbitmq.client.AMQP.BasicProperties;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Where in a message a value is. {@link KeyParser} has the forms in which a setting names one. */
sealed interface Place
    permits Place.Header, Place.Property, Place.RoutingKey, Place.Field, Place.Digest, XmlPath {
  /**
   * The values that stand here. There are several if the message has the place more than once.
   *
   * @throws Unreadable if the message cannot be searched
   */
  List<@Nullable Object> values(Reading message);

  /** Whether the value depends on the body, and so differs between the elements of a split. */
  default boolean readsBody() {
    return false;
  }

  /** What this place needs from the one pass through a JSON body. */
  default List<JsonBody.Search> searches() {
    return List.of();
  }

  /** Whether two names are the same but for letter case, '_' and '-'. */
  static boolean spells(String one, String other) {
    int i = nextLetter(one, 0);
    int j = nextLetter(other, 0);
    // This runs for every header of every message, so it makes no copies.
    while (one.regionMatches(true, i, other, j, 1)) {
      i = nextLetter(one, i + 1);
      j = nextLetter(other, j + 1);
    }
    return i == one.length() && j == other.length();
  }

  private static int nextLetter(String name, int from) {
    int at = from;
    while (at < name.length() && (name.charAt(at) == '_' || name.charAt(at) == '-')) {
      at++;
    }
    return at;
  }

  /** The client has put this character in place of any bytes that are not UTF-8. */
  private static @Nullable String wellFormed(String subject, @Nullable String value) {
    if (value != null && value.indexOf(0xFFFD) >= 0) {
      throw IdText.notUtf8(subject);
    }
    return value;
  }

  /**
   * A header.
   *
   * @param exactFirst whether a header of exactly this name wins over other spellings
   */
  record Header(String name, boolean exactFirst) implements Place {
    @Override
    public List<@Nullable Object> values(Reading message) {
      Map<String, @Nullable Object> headers = message.envelope().headers();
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
    static final Map<String, Function<BasicProperties, @Nullable String>> ALL =
        Map.of(
            "message_id", BasicProperties::getMessageId,
            "correlation_id", BasicProperties::getCorrelationId,
            "type", BasicProperties::getType,
            "app_id", BasicProperties::getAppId,
            "user_id", BasicProperties::getUserId,
            "reply_to", BasicProperties::getReplyTo,
            "cluster_id", BasicProperties::getClusterId);

    @Override
    public List<@Nullable Object> values(Reading message) {
      String value = requireNonNull(ALL.get(name)).apply(message.envelope().properties());
      return Collections.singletonList(wellFormed("The property " + name, value));
    }

    @Override
    public String toString() {
      return "the property " + name;
    }
  }

  /**
   * The key that the producer published with.
   *
   * @param word which of its words, from 1, or 0 for the whole key
   */
  record RoutingKey(int word) implements Place {
    @Override
    public List<@Nullable Object> values(Reading message) {
      String key = Marks.routingKey(message.envelope());
      String[] words = word == 0 ? new String[] {key} : key.split("\\.", -1);
      return word > words.length
          ? List.of()
          : Collections.singletonList(wellFormed("The routing key", words[Math.max(0, word - 1)]));
    }

    @Override
    public String toString() {
      return word == 0 ? "the routing key" : "word " + word + " of the routing key";
    }
  }

  /** A value in a JSON body. */
  record Field(JsonBody.Search search) implements Place {
    @Override
    public List<@Nullable Object> values(Reading message) {
      return message.json(search);
    }

    @Override
    public boolean readsBody() {
      return true;
    }

    @Override
    public List<JsonBody.Search> searches() {
      return List.of(search);
    }

    @Override
    public String toString() {
      return "the JSON field " + search.pointer();
    }
  }

  /** The SHA-256 of these JSON values or, if there are none, of the routing key and the body. */
  record Digest(List<JsonBody.Search> searches) implements Place {
    @Override
    public List<@Nullable Object> values(Reading message) {
      if (searches.isEmpty()) {
        return List.of(Digests.ofMessage(message.envelope()));
      }
      List<@Nullable String> parts = new ArrayList<>();
      for (JsonBody.Search search : searches) {
        List<@Nullable Object> found = message.json(search);
        if (found.size() > 1) {
          throw new Unreadable(
              "The body has " + search.pointer() + " twice, with different values");
        }
        parts.add(found.isEmpty() ? null : (String) found.get(0));
      }
      return Collections.singletonList(Digests.ofValues(parts));
    }

    @Override
    public boolean readsBody() {
      return true;
    }

    @Override
    public String toString() {
      return searches.isEmpty()
          ? "the digest"
          : "the digest of " + searches.stream().map(JsonBody.Search::pointer).toList();
    }
  }
}
