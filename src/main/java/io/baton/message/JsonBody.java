package io.baton.message;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import io.baton.support.Text;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Picks a few values out of a JSON body in one pass, and keeps nothing else of it. */
final class JsonBody {
  private static final JsonFactory JSON =
      JsonFactory.builder()
          .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
          .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS) // Python writes NaN by default.
          // The limit on strings applies only to those that are read as ids, not to skipped ones.
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxNestingDepth(Limits.JSON_DEPTH)
                  .maxStringLength(64 << 10)
                  .build())
          .build();

  /**
   * Matches the start of a JSON object, or blank text. Binary data may begin with a brace too, so a
   * quote or text without control characters must follow it.
   */
  private static final Pattern OBJECT =
      Pattern.compile("\\s*+(\\{(\\s*+\"(?s:.*)|[\\s\\P{Cc}]*+))?");

  /**
   * Matches an object behind comments or a code fence. Such a body is refused as broken JSON, since
   * passing it on as plain text would lose its ids.
   */
  private static final Pattern PREFACED =
      Pattern.compile("(?s)(\\s++|(//|#|```)[^\\n]*+|/\\*.*?\\*/)++\\{\\s*+\".*");

  /** Two different values for one field are enough to refuse the message, so no more are kept. */
  private static final int MAX_VALUES = 2;

  private record Search(Place.Field field, JsonPointer rest) {}

  private final Envelope envelope;
  private final List<Place.Field> fields;
  private @Nullable Map<Place.Field, List<@Nullable Object>> found;

  JsonBody(Envelope envelope, List<Place.Field> fields) {
    this.envelope = envelope;
    this.fields = fields;
  }

  /**
   * Returns the field's values. There are none unless a setting, the content type or the body's
   * first characters say that the body is JSON.
   */
  List<@Nullable Object> values(Place.Field field) {
    if (found == null) {
      found = new HashMap<>();
      if (envelope.body().length > 0 && !envelope.headers().containsKey("springBatchFormat")) {
        read(found);
      }
    }
    return found.getOrDefault(field, List.of());
  }

  private void read(Map<Place.Field, List<@Nullable Object>> into) {
    Content content = Content.of(envelope.properties());
    boolean expected = content.saysJson() || fields.stream().anyMatch(Place.Field::named);
    if (!expected && !content.isKnown() && !showsAnObject(content.knownPart())) {
      return;
    }
    Charset charset = UTF_8;
    try {
      BodyText.Opened text = BodyText.open(envelope.body(), content);
      charset = text.charset();
      try (JsonParser parser = JSON.createParser(text.reader())) {
        if ((expected || beginsAnObject(text)) && parser.nextToken() != null) {
          visit(
              parser,
              fields.stream().map(field -> new Search(field, field.pointer())).toList(),
              into);
          if (parser.nextToken() != null) {
            throw new Unreadable(
                "The body holds more than one JSON value" + at(parser.currentTokenLocation()));
          }
        }
      }
    } catch (StreamConstraintsException e) {
      throw new Unreadable(
          "The JSON body is past a limit of Baton's: "
              + e.getOriginalMessage().replaceAll(", from `.*`", ""));
    } catch (JsonProcessingException e) {
      throw new Unreadable(
          "The JSON body is broken"
              + at(e.getLocation())
              + ": "
              + Text.oneLine(
                  e.getOriginalMessage()
                      .replaceAll("(?s) ?\\((for \\w+ starting|start marker) at .*", "")));
    } catch (CharacterCodingException e) {
      throw new Unreadable(
          "The body is not "
              + charset
              + "; name its charset in content_type, or its compression in content_encoding");
    } catch (StackOverflowError e) { // The JDK calls itself once for each empty gzip member.
      throw new Unreadable("The body has too many empty gzip members");
    } catch (IOException | NumberFormatException e) {
      throw new Unreadable(
          "The body cannot be read with its content_encoding, or holds an impossible number: "
              + Text.cause(e));
    }
  }

  /**
   * Tells whether a body with an unknown charset or encoding looks like JSON. If so, it must be
   * refused and not passed on as binary data.
   */
  private boolean showsAnObject(Content content) {
    try {
      BodyText.Opened text = BodyText.open(envelope.body(), content);
      text.reader().close();
      return beginsAnObject(text);
    } catch (IOException | StackOverflowError e) {
      return false;
    }
  }

  private static boolean beginsAnObject(BodyText.Opened text) {
    return OBJECT.matcher(text.start()).matches() || PREFACED.matcher(text.start()).matches();
  }

  private static String at(@Nullable JsonLocation location) {
    return location == null
        ? ""
        : " at line " + location.getLineNr() + ", column " + location.getColumnNr();
  }

  /** Searches the value at which the parser stands, and leaves the parser at its last token. */
  private static void visit(
      JsonParser parser, List<Search> searches, Map<Place.Field, List<@Nullable Object>> into)
      throws IOException {
    List<Search> deeper = new ArrayList<>();
    for (Search search : searches) {
      if (search.rest().matches()) {
        note(into.computeIfAbsent(search.field(), field -> new ArrayList<>()), value(parser));
      } else {
        deeper.add(search);
      }
    }
    if (deeper.isEmpty() || !parser.currentToken().isStructStart()) {
      parser.skipChildren();
      return;
    }
    for (int index = 0; !parser.nextToken().isStructEnd(); index++) {
      String name = parser.currentToken() == JsonToken.FIELD_NAME ? parser.currentName() : null;
      if (name != null) {
        parser.nextToken();
      }
      List<Search> here = new ArrayList<>(0);
      for (Search search : deeper) {
        if (leadsOn(search, name, index)) {
          here.add(new Search(search.field(), search.rest().tail()));
        }
      }
      visit(parser, here, into);
    }
  }

  private static boolean leadsOn(Search search, @Nullable String name, int index) {
    if (name == null) {
      return search.rest().getMatchingIndex() == index;
    }
    String wanted = search.rest().getMatchingProperty();
    return search.field().named() ? wanted.equals(name) : Place.spells(name, wanted);
  }

  private static void note(List<@Nullable Object> values, @Nullable Object value) {
    Object key;
    try {
      key = Keys.of("", value);
    } catch (Unreadable e) {
      // A bad value is refused only when it is asked for, since a header may supply this id.
      key = value;
    }
    if (key != null && values.size() < MAX_VALUES && !values.contains(key)) {
      values.add(key);
    }
  }

  private static @Nullable Object value(JsonParser parser) throws IOException {
    return switch (parser.currentToken()) {
      case VALUE_STRING -> parser.getText();
      case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT ->
          parser.isNaN() ? (Object) Double.NaN : parser.getDecimalValue();
      case VALUE_TRUE, VALUE_FALSE -> true;
      case START_OBJECT -> Map.of();
      case START_ARRAY -> List.of();
      default -> null;
    };
  }
}
