package io.baton.message;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonPointer;
import io.baton.support.Text;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.camel.Message;
import org.jspecify.annotations.Nullable;

/** Finds the messages in a delivery, and each one's ids, sequence number and time. */
public final class Identity {
  /** The value of the setting msg-id for producers without ids. */
  public static final String GENERATE = "generate";

  /** The header that carries a message's number from the intake route to the ingress route. */
  static final String SEQUENCE = "batonSequence";

  private static final String NUMBER = "The sequence number";
  private static final Pattern INTEGER = Pattern.compile("[+-]?\\d{1,18}");

  /** A topic's settings of these names. Each is valid, or null for its default. */
  public record Spelling(
      @Nullable String msgId,
      @Nullable String batchNo,
      @Nullable String sequenceFrom,
      @Nullable String notBefore,
      @Nullable String split) {}

  /** The number is null if {@code sequence.from} is not set, or the message has no batchNo. */
  public record Found(Ids ids, @Nullable Long number, @Nullable Instant notBefore) {}

  private final String prefix;

  /** Null if ids are generated. */
  private final @Nullable Key msgId;

  private final Key batchNo;
  private final Key batchNoOfElement;
  private final @Nullable Key sequence;
  private final @Nullable Key notBefore;
  private final @Nullable Split split;
  private final Reading.Plan plan;

  /** The prefix begins the names of the topic's settings, which a refusal mentions. */
  public Identity(String prefix, Spelling settings) {
    this.prefix = prefix;
    // Some clients fill message_id at random on each send, so it comes last.
    Key usualId =
        Key.firstOf(header(Ids.MSG_ID), field(Ids.MSG_ID), new Place.Property("message_id"));
    msgId =
        GENERATE.equals(settings.msgId())
            ? null
            : requireNonNullElse(key(settings.msgId()), usualId);
    Key batch = key(settings.batchNo());
    batchNo = requireNonNullElse(batch, Key.firstOf(header(Ids.BATCH_NO), field(Ids.BATCH_NO)));
    batchNoOfElement =
        requireNonNullElse(batch, Key.firstOf(field(Ids.BATCH_NO), header(Ids.BATCH_NO)));
    sequence = key(settings.sequenceFrom());
    notBefore = key(settings.notBefore());
    split = settings.split() == null ? null : Split.parse(settings.split());
    plan = Reading.Plan.of(places());
  }

  private static @Nullable Key key(@Nullable String text) {
    return text == null ? null : KeyParser.parse(text);
  }

  private static Place header(String name) {
    return new Place.Header(name, false);
  }

  private static Place field(String name) {
    return new Place.Field(
        new JsonBody.Search(JsonPointer.compile("/" + name), JsonBody.Want.ANY_SPELLING));
  }

  private Stream<Place> places() {
    return Stream.of(msgId, batchNo, sequence, notBefore)
        .filter(Objects::nonNull)
        .flatMap(Key::places);
  }

  public boolean readsRoutingKey() {
    return places().anyMatch(Place.RoutingKey.class::isInstance);
  }

  /**
   * The messages that a delivery holds: its elements, or else itself.
   *
   * @throws Unreadable if it cannot be split
   */
  public List<Envelope> split(Envelope delivery) {
    if (split == null || Marks.isSingle(delivery)) {
      return List.of(delivery);
    }
    Reading reading = new Reading(delivery, split.addTo(plan));
    try {
      return split.elements(reading, () -> inherited(reading));
    } catch (Unreadable e) {
      throw new Unreadable(e.getMessage() + "; see " + prefix + "split");
    }
  }

  /** What the JSON around an array says, for the elements that do not say it themselves. */
  private Map<String, String> inherited(Reading delivery) {
    Map<String, String> marks = new HashMap<>();
    marks.compute(Marks.ELEMENT_OF, (mark, none) -> onlyInBody(msgId, delivery));
    marks.compute(Marks.ELEMENT_BATCH_NO, (mark, none) -> onlyInBody(batchNo, delivery));
    marks.compute(Marks.ELEMENT_TIME, (mark, none) -> onlyInBody(notBefore, delivery));
    return marks;
  }

  /** Null for a value that an element can find in its own headers, as a redrive should. */
  private static @Nullable String onlyInBody(@Nullable Key key, Reading delivery) {
    try {
      String value = key == null ? null : key.of(delivery, "", "");
      return key == null || Objects.equals(value, key.readingBody(false).of(delivery, "", ""))
          ? null
          : value;
    } catch (Unreadable e) {
      return null; // The elements may well have their own.
    }
  }

  /**
   * Reads one message.
   *
   * @throws Unreadable with the cause, and the setting that would mend it
   */
  public Found of(Envelope envelope) {
    Reading message = new Reading(envelope, plan);
    Ids stored = Marks.storedIds(envelope);
    Ids ids = stored != null ? stored : ids(message, id(message));
    Long number = null;
    if (sequence != null && ids.batchNo() != null) {
      String text = sequence.of(message, NUMBER, prefix + "sequence.from");
      if (text == null && stored == null) {
        throw missing(NUMBER, sequence, "sequence.from");
      }
      number = text == null ? null : number(text);
    }
    if (notBefore == null) {
      return new Found(ids, number, null);
    }
    String setting = prefix + "not-before";
    String time =
        stored != null
            ? NotBefore.text(envelope.headers().get(NotBefore.HEADER))
            : notBefore.of(message, "The time", setting, NotBefore::text);
    time = time != null ? time : NotBefore.text(envelope.headers().get(Marks.ELEMENT_TIME));
    return new Found(ids, number, time == null ? null : NotBefore.parse(time, setting));
  }

  /** Shows a route what was found. */
  public void setOn(Message message, Found found) {
    found.ids().setOn(message);
    if (found.number() != null) {
      message.setHeader(SEQUENCE, found.number());
    }
    if (notBefore != null && found.notBefore() == null) {
      message.removeHeader(NotBefore.HEADER);
    } else if (notBefore != null) {
      message.setHeader(NotBefore.HEADER, String.valueOf(found.notBefore()));
    }
  }

  /**
   * The ids of a dead message, without a batchNo that cannot be read. Empty if that goes for its
   * msgID, or none was made up yet.
   */
  public Optional<Ids> idsOfDead(Envelope envelope) {
    Ids found = null;
    try {
      found = Marks.storedIds(envelope);
      if (found == null && msgId != null) {
        Reading message = new Reading(envelope, plan);
        found = new Ids(id(message), null);
        found = ids(message, found.msgId());
      }
      return Optional.ofNullable(found);
    } catch (Unreadable e) {
      return Optional.ofNullable(found);
    }
  }

  private String id(Reading message) {
    Object index = message.envelope().headers().get(Marks.ELEMENT);
    String id =
        msgId == null
            ? UUID.randomUUID().toString()
            : index == null ? findId(msgId, message) : idOfElement(msgId, message, index);
    if (id == null) {
      throw missing(
          Ids.MSG_ID,
          requireNonNull(msgId),
          "msg-id. For a producer without ids, set that to generate" + splitHint(message));
    }
    return id;
  }

  private Ids ids(Reading message, String id) {
    Object index = message.envelope().headers().get(Marks.ELEMENT);
    String batch =
        (index == null ? batchNo : batchNoOfElement).of(message, Ids.BATCH_NO, prefix + "batch-no");
    return new Ids(
        id,
        batch != null
            ? batch
            : IdText.of(Ids.BATCH_NO, message.envelope().headers().get(Marks.ELEMENT_BATCH_NO)));
  }

  private @Nullable String findId(Key key, Reading message) {
    return key.of(message, Ids.MSG_ID, prefix + "msg-id");
  }

  /** All elements have their delivery's headers, so an id from there needs the index. */
  private @Nullable String idOfElement(Key key, Reading element, Object index) {
    String own = findId(key.readingBody(true), element);
    if (own != null) {
      return own;
    }
    String shared = IdText.of(Ids.MSG_ID, element.envelope().headers().get(Marks.ELEMENT_OF));
    shared = shared != null ? shared : findId(key.readingBody(false), element);
    return shared == null ? null : IdText.of(Ids.MSG_ID, shared + "#" + index);
  }

  private String splitHint(Reading message) {
    boolean several = Split.isPack(message.envelope()) || message.beginsWith("[");
    return several && split == null
        ? ". If the body holds several messages, set " + prefix + "split"
        : "";
  }

  /** The reason for a message that must have a batchNo, and has none. */
  public Unreadable missingBatchNo() {
    return missing(
        Ids.BATCH_NO,
        batchNo,
        "batch-no. To handle such a message alone, remove " + prefix + "on-missing-batch");
  }

  private Unreadable missing(String name, Key key, String setting) {
    return new Unreadable(
        name + " is missing or empty in " + key + ". If it is elsewhere, set " + prefix + setting);
  }

  /** Reads the sequence number from a route's header, where a user's step may have changed it. */
  public @Nullable Long numberOf(Message message, Ids ids) {
    if (sequence == null || ids.batchNo() == null) {
      return null;
    }
    return number(requireNonNullElse(IdText.of(NUMBER, message.getHeader(SEQUENCE)), ""));
  }

  private long number(String text) {
    if (!INTEGER.matcher(text).matches()) {
      throw new Unreadable(
          NUMBER
              + " "
              + Text.quote(text)
              + " is not an integer of at most 18 digits; see "
              + prefix
              + "sequence.from");
    }
    return Long.parseLong(text);
  }
}
