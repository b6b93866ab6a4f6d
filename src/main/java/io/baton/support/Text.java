package io.baton.support;

import static java.util.Objects.requireNonNullElse;

import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** Makes other people's text safe to log. */
public final class Text {
  private Text() {}

  /** In quotes, with control characters escaped, so that it cannot forge a log line. */
  public static String quote(@Nullable String text) {
    return text == null
        ? "none"
        : '"' + oneLine(text.replace("\\", "\\\\").replace("\"", "\\\"")) + '"';
  }

  public static String oneLine(String text) {
    StringBuilder line = new StringBuilder();
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (Character.isISOControl(c) || c == 0x2028 || c == 0x2029) {
        line.append("\\u").append(HexFormat.of().toHexDigits(c));
      } else {
        line.append(c);
      }
    }
    return line.toString();
  }

  /** The innermost message of an error, without passwords. */
  public static String cause(Throwable error) {
    Throwable root = Causes.root(error);
    String message = requireNonNullElse(root.getMessage(), root.getClass().getSimpleName());
    return oneLine(Secrets.mask(message.replaceAll("\\s+", " ")));
  }
}
