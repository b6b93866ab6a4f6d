package io.baton.message;

import com.fasterxml.jackson.core.JsonPointer;
import io.baton.support.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.xml.xpath.XPathException;

/** Reads a {@link Key} as a setting spells it, and tells a mistake from an odd name. */
public final class KeyParser {
  private static final int MAX_LENGTH = 4000;
  private static final int MAX_PLACE_LENGTH = 1000;
  private static final int MAX_WORD = 128;

  /** A sign separates only before the name of a place, since a name or an XPath can hold one. */
  private static final String PLACE =
      "(?:(?:header|property|json|xpath):|(?:routing-key|digest)(?:[:\\s]|$))";

  private static final Pattern OR = Pattern.compile("\\s++\\|\\s++(?=" + PLACE + ")");
  private static final Pattern AND = Pattern.compile("\\s++\\+\\s++(?=" + PLACE + ")");

  /** A second place behind a wrong sign, a misspelt place behind a right one, or a sign alone. */
  private static final Pattern MISJOINED =
      Pattern.compile("(?i)[,;+|&\\s]" + PLACE + "|\\s[+|]\\s++([\\w-]++:|/)|\\s[+|]\\s*+$");

  private static final Pattern DOUBTFUL =
      Pattern.compile("[,;|]|\\s[+&]\\s|\\+/|^\\s|\\s$|\\[\\d+]|\\$\\{");

  private static final String HOW_TO_JOIN =
      "Join places with ' + ' and separate alternatives with ' | ', each sign between spaces and each place with its kind, as in json:/tenant + json:/orderNo.";

  /** The text says what is wrong with a key, and how to write it. */
  public static final class Mistake extends IllegalArgumentException {
    Mistake(String text) {
      super(text);
    }
  }

  private KeyParser() {}

  /** Throws a {@link Mistake} unless the text is a key. */
  public static Key parse(String text) {
    if (text.length() > MAX_LENGTH) {
      throw new Mistake("A key can have " + MAX_LENGTH + " characters at most.");
    }
    // A block in YAML ends with a line break.
    return new Key(
        Stream.of(OR.split(text.replaceFirst("[\r\n]++$", ""), -1))
            .map(
                alternative -> Stream.of(AND.split(alternative, -1)).map(KeyParser::place).toList())
            .toList());
  }

  /** A sentence for each name in a valid key that is more likely a mistake than meant. */
  public static List<String> doubts(String text) {
    List<String> doubts = new ArrayList<>();
    for (Place place : parse(text).places().toList()) {
      Stream<String> names =
          place instanceof Place.Header header
              ? Stream.of(header.name())
              : place.searches().stream().map(search -> search.pointer().toString());
      names
          .filter(name -> DOUBTFUL.matcher(name).find())
          .forEach(
              name ->
                  doubts.add("It looks for one name, " + Text.quote(name) + ". " + HOW_TO_JOIN));
    }
    return doubts;
  }

  private static Place place(String text) {
    int colon = text.indexOf(':');
    String kind = colon < 0 ? text : text.substring(0, colon + 1);
    String name = text.substring(kind.length());
    if (text.length() > MAX_PLACE_LENGTH) {
      throw new Mistake("A place can have " + MAX_PLACE_LENGTH + " characters at most.");
    }
    if (!kind.equals("xpath:") && MISJOINED.matcher(text).find()) {
      throw new Mistake(Text.quote(text) + " is not one place. " + HOW_TO_JOIN);
    }
    return switch (kind) {
      case "header:" -> header(name);
      case "property:" -> property(name);
      case "json:" -> new Place.Field(new JsonBody.Search(pointer(name), JsonBody.Want.VALUE));
      case "routing-key" -> new Place.RoutingKey(0);
      case "routing-key:" -> word(name);
      case "xpath:" -> xpath(name);
      case "digest" -> new Place.Digest(List.of());
      case "digest:" ->
          new Place.Digest(
              Stream.of(name.split("\\s*+,\\s*+", -1))
                  .map(pointer -> new JsonBody.Search(pointer(pointer), JsonBody.Want.DIGEST))
                  .toList());
      case Identity.GENERATE ->
          throw new Mistake("Only msg-id can be generate, and then it stands alone.");
      default ->
          throw new Mistake(
              "It must be header:NAME, json:/pointer, property:NAME, routing-key, routing-key:N, xpath:EXPRESSION, digest or digest:/a,/b. "
                  + HOW_TO_JOIN);
    };
  }

  private static Place header(String name) {
    if (name.isEmpty()) {
      throw new Mistake("It must be header:NAME, such as header:order-no.");
    }
    return new Place.Header(name, true);
  }

  private static Place property(String name) {
    return Place.Property.ALL.keySet().stream()
        .filter(known -> Place.spells(name, known))
        .findAny()
        .map(Place.Property::new)
        .orElseThrow(
            () ->
                new Mistake(
                    "After property: comes one of "
                        + String.join(", ", new TreeSet<>(Place.Property.ALL.keySet()))
                        + "."));
  }

  static JsonPointer pointer(String text) {
    if (!text.startsWith("/")) {
      throw new Mistake(
          Text.quote(text)
              + " is no JSON Pointer. One begins with '/', as in json:/order/lines/0/id.");
    }
    return JsonPointer.compile(text);
  }

  private static Place word(String number) {
    if (!number.matches("[1-9]\\d{0,2}") || Integer.parseInt(number) > MAX_WORD) {
      throw new Mistake(
          "After routing-key: comes the number of a word, from 1 to "
              + MAX_WORD
              + ". In order.4711.paid, routing-key:2 is 4711.");
    }
    return new Place.RoutingKey(Integer.parseInt(number));
  }

  private static Place xpath(String expression) {
    try {
      return new XmlPath(expression);
    } catch (XPathException | RuntimeException e) {
      throw new Mistake(
          Text.quote(expression)
              + " is no XPath 1.0 expression, such as /order/@no: "
              + Text.cause(e)
              + " "
              + HOW_TO_JOIN);
    }
  }
}
