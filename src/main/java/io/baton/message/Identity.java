package io.baton.message;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonPointer;
import io.baton.support.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.camel.Message;
import org.jspecify.annotations.Nullable;

/**
 * Finds a message's ids and its sequence number. It reads the body at most once, and only if one of
 * them must come from there.
 */
public final class Identity {
  /** The header that carries a message's number from the intake route to the ingress route. */
  static final String SEQUENCE = "batonSequence";

  private static final Pattern INTEGER = Pattern.compile("[+-]?\\d{1,18}");

  /** Describes a value to find: the places are tried in order, and the setting replaces them. */
  private record Wanted(String name, String setting, List<Place> places) {}

  /** The number is null if {@code sequence.from} is not set, or the message has no batchNo. */
  public record Found(Ids ids, @Nullable Long number) {
    public void setOn(Message message) {
      ids.setOn(message);
      if (number != null) {
        message.setHeader(SEQUENCE, number);
      }
    }
  }

  private final Wanted msgId;
  private final Wanted batchNo;
  private final @Nullable Wanted sequence;
  private final List<Place.Field> fields = new ArrayList<>();

  /**
   * Each place is a valid setting, or null for the default.
   *
   * @param prefix begins the names of the topic's settings, which a refusal mentions
   */
  public Identity(
      String prefix,
      @Nullable String msgIdPlace,
      @Nullable String batchNoPlace,
      @Nullable String sequencePlace) {
    // Some clients fill message_id at random on each send, so it comes last.
    msgId = wanted(Ids.MSG_ID, prefix + "msg-id", msgIdPlace, new Place.Property("message_id"));
    batchNo = wanted(Ids.BATCH_NO, prefix + "batch-no", batchNoPlace);
    sequence =
        sequencePlace == null
            ? null
            : wanted("The sequence number", prefix + "sequence.from", sequencePlace);
  }

  private Wanted wanted(String name, String setting, @Nullable String place, Place... last) {
    List<Place> places = new ArrayList<>();
    if (place != null) {
      places.add(Place.parse(place).orElseThrow());
    } else {
      places.add(new Place.Header(name, false));
      places.add(new Place.Field(JsonPointer.compile("/" + name), false));
      places.addAll(List.of(last));
    }
    places.stream()
        .filter(Place.Field.class::isInstance)
        .map(Place.Field.class::cast)
        .forEach(fields::add);
    return new Wanted(name, setting, places);
  }

  /**
   * Reads a message.
   *
   * @throws Unreadable with the cause, and the setting that would mend it
   */
  public Found of(Envelope envelope) {
    JsonBody body = new JsonBody(envelope, fields);
    Ids ids = idsOf(envelope, body);
    boolean numbered = sequence != null && ids.batchNo() != null;
    return new Found(
        ids, numbered ? number(require(requireNonNull(sequence), envelope, body)) : null);
  }

  /** Works like {@link #of}, but does not look for a sequence number. */
  public Ids idsOf(Envelope envelope) {
    return idsOf(envelope, new JsonBody(envelope, fields));
  }

  private Ids idsOf(Envelope envelope, JsonBody body) {
    return new Ids(require(msgId, envelope, body), find(batchNo, envelope, body));
  }

  /** Reads the sequence number from a route's header, where a user's step may have changed it. */
  public @Nullable Long numberOf(Message message, Ids ids) {
    if (sequence == null || ids.batchNo() == null) {
      return null;
    }
    return number(requireNonNullElse(Keys.of(sequence.name(), message.getHeader(SEQUENCE)), ""));
  }

  private long number(String key) {
    if (!INTEGER.matcher(key).matches()) {
      throw new Unreadable(
          "The sequence number "
              + Text.quote(key)
              + " is not an integer of at most 18 digits; see "
              + requireNonNull(sequence).setting());
    }
    return Long.parseLong(key);
  }

  private static String require(Wanted wanted, Envelope envelope, JsonBody body) {
    String key = find(wanted, envelope, body);
    if (key == null) {
      String places =
          wanted.places().stream().map(Place::toString).collect(Collectors.joining(", "));
      throw new Unreadable(
          wanted.name()
              + " is missing or empty in "
              + places
              + ". If it is elsewhere, set "
              + wanted.setting());
    }
    return key;
  }

  private static @Nullable String find(Wanted wanted, Envelope envelope, JsonBody body) {
    for (Place place : wanted.places()) {
      try {
        List<@Nullable Object> values =
            place instanceof Place.Header header
                ? header.values(envelope)
                : place instanceof Place.Property property
                    ? property.values(envelope)
                    : body.values((Place.Field) place);
        String key = theOne(wanted.name(), values);
        if (key != null) {
          return key;
        }
      } catch (Unreadable e) {
        throw new Unreadable(
            e.getMessage()
                + ". Baton looked in "
                + place
                + "; "
                + wanted.setting()
                + " names another place");
      }
    }
    return null;
  }

  private static @Nullable String theOne(String name, List<@Nullable Object> values) {
    String found = null;
    for (Object value : values) {
      String key = Keys.of(name, value);
      if (found != null && key != null && !found.equals(key)) {
        throw new Unreadable(name + " is spelt twice, with different values");
      }
      found = key == null ? found : key;
    }
    return found;
  }
}
