package io.baton.message;

import io.baton.support.Text;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.util.Date;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The time before which a message is not handled. It travels with the message, in a header. */
public final class NotBefore {
  public static final String HEADER = "batonNotBefore";

  private static final Pattern NUMBER = Pattern.compile("\\d{1,18}(\\.\\d{1,30})?");

  /** In seconds this is the year 5138, and in milliseconds it is 1973. */
  private static final BigDecimal FIRST_MILLISECONDS = new BigDecimal("1e11");

  /**
   * A later time is a mistake, such as a count of microseconds, and would hold its batch for ever.
   */
  private static final Duration FURTHEST = Duration.ofDays(36_500);

  private static final DateTimeFormatter ISO =
      new DateTimeFormatterBuilder()
          .parseCaseInsensitive()
          .append(DateTimeFormatter.ISO_LOCAL_DATE_TIME)
          .parseLenient()
          .appendOffset("+HH", "Z")
          .appendPattern("['['VV']']")
          .toFormatter(Locale.ROOT)
          .withResolverStyle(ResolverStyle.STRICT);

  private NotBefore() {}

  /** Takes an AMQP timestamp too, which no id may be. */
  static @Nullable String text(@Nullable Object value) {
    return value instanceof Date date ? date.toInstant().toString() : IdText.of("The time", value);
  }

  static Instant parse(String text, String setting) {
    try {
      Instant time;
      if (NUMBER.matcher(text).matches()) {
        BigDecimal number = new BigDecimal(text);
        time =
            Instant.ofEpochMilli(
                (number.compareTo(FIRST_MILLISECONDS) < 0 ? number.movePointRight(3) : number)
                    .longValue());
      } else {
        time = OffsetDateTime.parse(text.replace(' ', 'T').replace(',', '.'), ISO).toInstant();
      }
      if (time.isAfter(Instant.now().plus(FURTHEST))) {
        throw new Unreadable(
            "The time " + Text.quote(text) + " is more than 100 years ahead; see " + setting);
      }
      return time.isBefore(Instant.EPOCH) ? Instant.EPOCH : time;
    } catch (DateTimeException e) {
      throw new Unreadable(
          "The time "
              + Text.quote(text)
              + " is neither ISO 8601 with a zone, nor seconds or milliseconds since 1970; see "
              + setting);
    }
  }

  /**
   * Reads the header, where a user's step may have changed it. Null if it is absent.
   *
   * @throws Unreadable if it holds no time
   */
  public static @Nullable Instant of(Envelope message, String setting) {
    String text = text(message.headers().get(HEADER));
    return text == null ? null : parse(text, setting);
  }
}
