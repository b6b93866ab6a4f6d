package io.baton.message;

import com.rabbitmq.client.LongString;
import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Turns the value of an id into text, so that 42, "42" and 42.0 are the same id. */
final class IdText {
  private IdText() {}

  /** Returns null if the value is null or empty. */
  static @Nullable String of(String name, @Nullable Object value) {
    if (value == null) {
      return null;
    }
    String key = text(name, value);
    if (key.length() > Ids.MAX_CHARACTERS
        && key.codePointCount(0, key.length()) > Ids.MAX_CHARACTERS) {
      throw tooLong(name);
    }
    for (int i = 0; i < key.length(); ) {
      int c = key.codePointAt(i);
      if (c == 0 || (c >= Character.MIN_SURROGATE && c <= Character.MAX_SURROGATE)) {
        throw new Unreadable(
            name
                + " holds "
                + (c == 0 ? "NUL" : "half a surrogate pair")
                + ", which no ledger can store");
      }
      i += Character.charCount(c);
    }
    return key.isEmpty() ? null : key;
  }

  private static String text(String name, Object value) {
    if (value instanceof String text) {
      return text;
    }
    if (value instanceof LongString || value instanceof byte[]) {
      byte[] bytes = value instanceof LongString text ? text.getBytes() : (byte[]) value;
      if (Headers.textOrBytes(bytes) instanceof String text) {
        return text;
      }
      throw notUtf8(name);
    }
    if (value instanceof Number number) {
      return digits(name, number);
    }
    if (value instanceof UUID) {
      return value.toString();
    }
    String kind =
        value instanceof Map
            ? "an object"
            : value instanceof List
                ? "an array"
                : "a " + value.getClass().getSimpleName().toLowerCase(Locale.ROOT);
    throw new Unreadable(name + " is " + kind + "; it must be text or a number");
  }

  private static String digits(String name, Number number) {
    if (number instanceof Double || number instanceof Float) {
      if (!Double.isFinite(number.doubleValue())) {
        throw new Unreadable(name + " is NaN or infinite");
      }
      // Past this size, neighbouring integers share one floating-point value.
      double exact = number instanceof Float ? 0x1p24 : 0x1p53;
      if (Math.abs(number.doubleValue()) >= exact) {
        throw new Unreadable(
            name + " is a floating-point number that may have lost digits; send it as text");
      }
    }
    BigDecimal decimal = new BigDecimal(number.toString());
    // The exponent is checked first: a huge one overflows, or is written out as gigabytes.
    if (Math.abs((long) decimal.precision() - decimal.scale()) > Ids.MAX_CHARACTERS) {
      throw tooLong(name);
    }
    return decimal.stripTrailingZeros().toPlainString();
  }

  static Unreadable notUtf8(String name) {
    return new Unreadable(name + " is bytes that are not UTF-8; send it as text");
  }

  private static Unreadable tooLong(String name) {
    return new Unreadable(name + " is longer than " + Ids.MAX_CHARACTERS + " characters");
  }
}
