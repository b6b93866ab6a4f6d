package io.baton.message;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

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
import java.io.Reader;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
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
          // The limit on strings applies only to those that are read, and not to skipped ones.
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxNestingDepth(Limits.JSON_DEPTH)
                  .maxStringLength(Limits.JSON_STRING_CHARACTERS)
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

  /** What a search takes from the value that it finds. */
  enum Want {
    /** The value, under any spelling of the name. The body need not be JSON. */
    ANY_SPELLING,
    VALUE,
    /** Its digest, as hexadecimal text. */
    DIGEST,
    /** If it is an array, its {@link Elements}. */
    ELEMENTS
  }

  record Search(JsonPointer pointer, Want want) {
    /**
     * Whether a setting asks for it, in which case names match exactly and the body must be JSON.
     */
    boolean isNamed() {
      return want != Want.ANY_SPELLING;
    }
  }

  /** The elements of an array, each as it was published, in UTF-8. */
  record Elements(List<byte[]> texts) {}

  /** A search, and the part of its pointer that is still to be followed. */
  private record Trail(Search search, JsonPointer rest) {}

  private final Envelope envelope;
  private final List<Search> searches;
  private final Map<Search, List<@Nullable Object>> found = new HashMap<>();

  /** The whole body, which is held only to cut elements out of it. */
  private String text = "";

  private int digested;

  JsonBody(Envelope envelope, List<Search> searches) {
    this.envelope = envelope;
    this.searches = searches;
  }

  /**
   * There are none unless a setting, the content type or the body's first characters say that the
   * body is JSON.
   */
  List<@Nullable Object> values(Search search) {
    return found.getOrDefault(search, List.of());
  }

  void read() {
    Content content = Content.ofBody(envelope);
    boolean expected = content.saysJson() || searches.stream().anyMatch(Search::isNamed);
    if (searches.stream().anyMatch(search -> search.want() == Want.ELEMENTS)) {
      BodyText.read(
          envelope.body(),
          content,
          opened -> {
            text = opened.whole(Limits.SPLIT_BYTES, "split");
            return parse(new StringReader(text));
          });
    } else if (expected || content.isKnown() || showsAnObject(content)) {
      BodyText.read(
          envelope.body(),
          content,
          opened -> (expected || beginsAnObject(opened.start())) && parse(opened.reader()));
    }
  }

  /** Returns whether the text held a value. */
  private boolean parse(Reader reader) throws IOException {
    try (JsonParser parser = JSON.createParser(reader)) {
      if (parser.nextToken() == null) {
        return false;
      }
      visit(
          parser,
          searches.stream().map(search -> new Trail(search, search.pointer())).toList(),
          false);
      if (parser.nextToken() != null) {
        throw new Unreadable(
            "The body holds more than one JSON value" + at(parser.currentTokenLocation()));
      }
      return true;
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
    } catch (NumberFormatException | ArithmeticException e) {
      throw new Unreadable("The JSON body holds an impossible number: " + Text.cause(e));
    }
  }

  /**
   * Tells whether a body with an unknown charset or encoding looks like JSON. If so, it must be
   * refused and not passed on as binary data.
   */
  private boolean showsAnObject(Content content) {
    String start = BodyText.start(envelope.body(), content);
    return !start.isEmpty() && beginsAnObject(start);
  }

  private static boolean beginsAnObject(String start) {
    return OBJECT.matcher(start).matches() || PREFACED.matcher(start).matches();
  }

  private static String at(@Nullable JsonLocation location) {
    return location == null
        ? ""
        : " at line " + location.getLineNr() + ", column " + location.getColumnNr();
  }

  /**
   * Searches the value at which the parser stands, and leaves the parser at its last token. Returns
   * the value's digest if that, or that of a value around it, is wanted.
   */
  private byte @Nullable [] visit(JsonParser parser, List<Trail> trails, boolean inDigest)
      throws IOException {
    List<Trail> deeper = new ArrayList<>();
    List<Search> digests = new ArrayList<>(0);
    Elements elements = null;
    for (Trail trail : trails) {
      Search search = trail.search();
      if (!trail.rest().matches()) {
        deeper.add(trail);
      } else if (search.want() == Want.DIGEST) {
        digests.add(search);
      } else if (search.want() != Want.ELEMENTS) {
        noteId(search, value(parser));
      } else if (parser.currentToken() == JsonToken.START_ARRAY) {
        elements = new Elements(new ArrayList<>());
        note(search, elements);
      }
    }
    boolean digesting = inDigest || !digests.isEmpty();
    if (digesting && ++digested > Limits.DIGESTED_VALUES) {
      throw new Unreadable(
          "The digest would cover more than Baton's limit of "
              + Limits.DIGESTED_VALUES
              + " JSON values");
    }
    byte[] digest = null;
    if (!parser.currentToken().isStructStart()) {
      digest = digesting ? Digests.ofScalar(parser) : null;
    } else if (digesting || elements != null || !deeper.isEmpty()) {
      digest = visitChildren(parser, deeper, digesting, elements);
    } else {
      parser.skipChildren();
    }
    for (Search search : digests) {
      note(search, HexFormat.of().formatHex(requireNonNull(digest)));
    }
    return digest;
  }

  private byte @Nullable [] visitChildren(
      JsonParser parser, List<Trail> trails, boolean digesting, @Nullable Elements elements)
      throws IOException {
    List<byte[]> digests = new ArrayList<>(0);
    int start = -1;
    for (int index = 0; !parser.nextToken().isStructEnd(); index++) {
      String name = parser.currentToken() == JsonToken.FIELD_NAME ? parser.currentName() : null;
      if (name != null) {
        parser.nextToken();
      }
      if (elements != null) {
        start = cut(elements, start, parser);
      }
      List<Trail> here = new ArrayList<>(0);
      for (Trail trail : trails) {
        if (leadsOn(trail, name, index)) {
          here.add(new Trail(trail.search(), trail.rest().tail()));
        }
      }
      byte[] digest = visit(parser, here, digesting);
      if (digest != null && digesting) {
        digests.add(name == null ? digest : Digests.ofMember(name, digest));
      }
    }
    if (elements != null) {
      cut(elements, start, parser);
    }
    if (!digesting) {
      return null;
    }
    return parser.currentToken() == JsonToken.END_OBJECT
        ? Digests.ofObject(digests)
        : Digests.ofArray(digests);
  }

  /** Ends the element that began at {@code start}, if any, and returns where the next begins. */
  private int cut(Elements elements, int start, JsonParser parser) {
    int next = (int) parser.currentTokenLocation().getCharOffset();
    if (start >= 0) {
      int end = next;
      while (", \t\r\n".indexOf(text.charAt(end - 1)) >= 0) {
        end--;
      }
      Split.add(elements.texts(), text.substring(start, end).getBytes(UTF_8));
    }
    return next;
  }

  private static boolean leadsOn(Trail trail, @Nullable String name, int index) {
    if (name == null) {
      return trail.rest().getMatchingIndex() == index;
    }
    String wanted = trail.rest().getMatchingProperty();
    return trail.search().isNamed() ? wanted.equals(name) : Place.spells(name, wanted);
  }

  private void noteId(Search search, @Nullable Object value) {
    try {
      note(search, IdText.of("", value));
    } catch (Unreadable e) {
      // A bad value is refused only when it is asked for, since a header may supply this id.
      note(search, value);
    }
  }

  private void note(Search search, @Nullable Object value) {
    List<@Nullable Object> values = found.computeIfAbsent(search, key -> new ArrayList<>(1));
    if (value != null && values.size() < MAX_VALUES && !values.contains(value)) {
      values.add(value);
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
