package io.baton.message;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.rabbitmq.client.AMQP.BasicProperties;
import io.baton.support.Text;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What content_type and content_encoding say of a body. Producers put a compression, a charset or
 * both into content_encoding, where HTTP allows only the first.
 *
 * @param compressions in the order in which they were applied
 */
record Content(@Nullable String type, List<String> compressions, @Nullable String charset) {
  static final String COMPRESSION = "compression";

  private static final Pattern DEFLATING = Pattern.compile("(?i)gzip|zlib|deflate");
  private static final Pattern CHARSET =
      Pattern.compile("(?i);\\s*charset\\s*=\\s*[\"']?([^\"';\\s]+)");
  private static final Pattern CODE_PAGE = Pattern.compile("(?i)(?:cp)?(\\d{3,4})");
  private static final Pattern SEPARATOR = Pattern.compile("[:,;\\s]+");
  private static final Set<String> INFLATABLE = Set.of("gzip", "deflate");
  private static final Set<String> NOTHING =
      Set.of("", "identity", "binary", "none", "null", "7bit", "8bit");

  /**
   * The names of Java's charsets, listed on first use. Java itself searches the whole class path
   * each time that it is asked for an unknown one, and one label can hold a hundred.
   */
  private static final class Installed {
    private static final Pattern ASCII = Pattern.compile("\\p{ASCII}*+");
    private static final Set<String> NAMES =
        Charset.availableCharsets().values().stream()
            .flatMap(one -> Stream.concat(Stream.of(one.name()), one.aliases().stream()))
            .map(name -> name.toLowerCase(Locale.ROOT))
            .collect(Collectors.toUnmodifiableSet());

    private Installed() {}

    /** The Kelvin sign is in no name, although its lower case is a plain k. */
    static boolean has(String name) {
      return NAMES.contains(name.toLowerCase(Locale.ROOT)) && ASCII.matcher(name).matches();
    }
  }

  static Content of(BasicProperties properties) {
    String type = properties.getContentType();
    String charset = charsetOf(type);
    if (properties.getContentEncoding() == null) {
      return new Content(type, List.of(), charset);
    }
    List<String> compressions = new ArrayList<>();
    for (String token :
        SEPARATOR.split(properties.getContentEncoding().toLowerCase(Locale.ROOT), -1)) {
      boolean usual = INFLATABLE.contains(token) || NOTHING.contains(token);
      Optional<Charset> named =
          usual ? Optional.empty() : known(token.replaceFirst("^charset=", ""));
      if (named.isPresent()) {
        charset = requireNonNullElse(charset, named.get().name());
      } else if (!NOTHING.contains(token)) {
        compressions.add(token.equals("x-gzip") ? "gzip" : token);
      }
    }
    return new Content(type, compressions, charset);
  }

  /**
   * Adds the compression that the header "compression" names, if the bytes bear it out. Celery says
   * application/x-gzip there, and means zlib.
   */
  static Content ofBody(Envelope envelope) {
    Content labelled = of(envelope.properties());
    Object named = envelope.headers().get(COMPRESSION);
    byte[] body = envelope.body();
    if (named == null
        || !labelled.compressions.isEmpty()
        || !DEFLATING.matcher(named.toString()).find()) {
      return labelled;
    }
    boolean gzip = body.length >= 2 && body[0] == 0x1F && body[1] == (byte) 0x8B;
    return gzip || BodyText.hasZlibHeader(body)
        ? new Content(labelled.type, List.of(gzip ? "gzip" : "deflate"), labelled.charset)
        : labelled;
  }

  private static @Nullable String charsetOf(@Nullable String type) {
    Matcher matcher = type == null || type.indexOf(';') < 0 ? null : CHARSET.matcher(type);
    return matcher != null && matcher.find() ? matcher.group(1) : null;
  }

  /**
   * Looks up a charset. A number means a Windows code page, although Java would take a name such as
   * cp932 for IBM's different one.
   */
  private static Optional<Charset> known(String name) {
    String inJava =
        switch (name) {
          case "65001" -> "UTF-8";
          case "1200" -> "UTF-16LE";
          case "1201" -> "UTF-16BE";
          case "20127" -> "US-ASCII";
          case "28591" -> "ISO-8859-1";
          case "54936" -> "GB18030";
          default -> javaName(name);
        };
    return Installed.has(inJava) ? Optional.of(Charset.forName(inJava)) : Optional.empty();
  }

  private static String javaName(String name) {
    Matcher page = CODE_PAGE.matcher(name);
    if (!page.matches()) {
      return name;
    }
    String windows = "windows-" + page.group(1);
    return Installed.has(windows) ? windows : "cp" + page.group(1);
  }

  /** Empty if the labels name none, or one that Java lacks. */
  Optional<Charset> knownCharset() {
    return Optional.ofNullable(charset).flatMap(Content::known);
  }

  /** Returns the charset for a body whose first bytes do not show one. */
  Charset labelledCharset() {
    Charset named = charset == null ? UTF_8 : knownCharset().orElse(null);
    if (named == null) {
      throw new Unreadable(
          "The charset " + Text.quote(charset) + " is unknown; name another in content_type");
    }
    // JSON or XML in UTF-16 or UTF-32 would have shown its zero bytes, so that label is wrong.
    return named.name().matches(".*UTF-(16|32).*") ? UTF_8 : named;
  }

  /** Whether Baton knows every compression and the charset. */
  boolean isKnown() {
    return INFLATABLE.containsAll(compressions) && (charset == null || knownCharset().isPresent());
  }

  /**
   * Returns these labels without the charset, and without the compressions that Baton cannot
   * inflate.
   */
  Content knownPart() {
    return new Content(type, compressions.stream().filter(INFLATABLE::contains).toList(), null);
  }

  boolean saysJson() {
    return type != null && type.toLowerCase(Locale.ROOT).contains("json");
  }

  /** The value for HTTP's Content-Encoding. */
  @Nullable String httpEncoding() {
    return compressions.isEmpty() ? null : String.join(", ", compressions);
  }

  /**
   * Returns the value for HTTP's Content-Type. The charset is added unless the type names or
   * implies it.
   */
  @Nullable String httpType() {
    if (charset == null
        || charsetOf(type) != null
        || (saysJson() && charset.equals(UTF_8.name()))) {
      return type;
    }
    return requireNonNullElse(type, "text/plain") + "; charset=" + charset;
  }
}
