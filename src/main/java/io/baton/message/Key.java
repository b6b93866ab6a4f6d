package io.baton.message;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Says where a message's value is. The first alternative that has a value counts, and one has a
 * value only if all its places do.
 */
public final class Key {
  private final List<List<Place>> alternatives;

  /** In a key with a join, a single place is encoded too, or "a/b" there could pass for a join. */
  private final boolean encodes;

  Key(List<List<Place>> alternatives) {
    this(alternatives, alternatives.stream().anyMatch(places -> places.size() > 1));
  }

  private Key(List<List<Place>> alternatives, boolean encodes) {
    this.alternatives = alternatives;
    this.encodes = encodes;
  }

  /** The first of these places that has a value. */
  static Key firstOf(Place... places) {
    return new Key(Stream.of(places).map(List::of).toList());
  }

  Stream<Place> places() {
    return alternatives.stream().flatMap(List::stream);
  }

  /** Leaves only the alternatives that do, or do not, depend on the body. */
  Key readingBody(boolean reads) {
    return new Key(
        alternatives.stream().filter(places -> readsBody(places) == reads).toList(), encodes);
  }

  private static boolean readsBody(List<Place> alternative) {
    return alternative.stream().anyMatch(Place::readsBody);
  }

  /** Whether each alternative depends on the body, and on no header or property. */
  public boolean comesFromBody() {
    return alternatives.stream().allMatch(Key::readsBody)
        && places().allMatch(place -> place.readsBody() || place instanceof Place.RoutingKey);
  }

  /** Whether it is one header, property or JSON field, which is all that release 0.1 could read. */
  public boolean isOnePlainPlace() {
    return places().count() == 1
        && places()
            .allMatch(
                place ->
                    place instanceof Place.Header
                        || place instanceof Place.Property
                        || place instanceof Place.Field);
  }

  /**
   * Returns null if no alternative has a value.
   *
   * @param name what the value is called in a refusal
   * @param setting the setting that would mend a refusal
   */
  @Nullable String of(Reading message, String name, String setting) {
    return of(message, name, setting, value -> IdText.of(name, value));
  }

  /** The same, for a value that becomes text in another way than an id does. */
  @Nullable String of(
      Reading message,
      String name,
      String setting,
      Function<@Nullable Object, @Nullable String> toText) {
    for (List<Place> places : alternatives) {
      List<String> parts = new ArrayList<>(places.size());
      for (Place place : places) {
        String part = at(place, message, name, setting, toText);
        if (part == null) {
          break;
        }
        parts.add(part);
      }
      if (parts.size() == places.size()) {
        return encodes
            ? IdText.of(name + ", as " + setting + " joins it,", join(parts))
            : parts.get(0);
      }
    }
    return null;
  }

  private static String join(List<String> parts) {
    return parts.stream()
        .map(part -> part.replace("%", "%25").replace("/", "%2F"))
        .collect(Collectors.joining("/"));
  }

  private static @Nullable String at(
      Place place,
      Reading message,
      String name,
      String setting,
      Function<@Nullable Object, @Nullable String> toText) {
    try {
      String found = null;
      for (Object value : place.values(message)) {
        String text = toText.apply(value);
        if (found != null && text != null && !found.equals(text)) {
          throw new Unreadable(
              name
                  + (place instanceof XmlPath ? " is there" : " is spelt")
                  + " twice, with different values");
        }
        found = text == null ? found : text;
      }
      return found;
    } catch (Unreadable e) {
      throw new Unreadable(
          e.getMessage() + ". Baton looked in " + place + "; " + setting + " names another place");
    }
  }

  @Override
  public String toString() {
    return alternatives.stream()
        .map(places -> places.stream().map(Place::toString).collect(Collectors.joining(" or ")))
        .collect(Collectors.joining(", "));
  }
}
