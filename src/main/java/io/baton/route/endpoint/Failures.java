package io.baton.route.endpoint;

import io.baton.api.HopelessException;
import io.baton.support.Causes;
import io.baton.support.Secrets;
import java.util.regex.Pattern;
import org.apache.camel.http.base.HttpOperationFailedException;
import org.jspecify.annotations.Nullable;

/** How an operator reads a handler's exception. */
public final class Failures {
  private static final int MAX_LENGTH = 1000;

  private static final Pattern BREAKS = Pattern.compile("[\\p{Cc}\\p{Z}]+");

  private Failures() {}

  /** One line of at most 1,000 characters that is safe to log and to store. */
  public static String describe(Throwable failure) {
    String text =
        Causes.find(failure, HttpOperationFailedException.class)
            .map(http -> "HTTP " + http.getStatusCode() + " from " + answer(http))
            .orElseGet(() -> ownReason(failure) + summary(Causes.root(failure)));
    // Masking comes before the last cut, which could part a password from the '@' that marks it.
    String masked = Secrets.mask(cut(text, 8 * MAX_LENGTH));
    return cut(BREAKS.matcher(masked).replaceAll(" ").strip(), MAX_LENGTH);
  }

  /** The words with which a handler has given up over another failure. */
  private static String ownReason(Throwable failure) {
    return Causes.find(failure, HopelessException.class)
        .filter(hopeless -> hopeless.getCause() != null)
        .map(hopeless -> hopeless.getMessage() + ": ")
        .orElse("");
  }

  private static String answer(HttpOperationFailedException http) {
    return http.getUri() + detail(" - ", http.getResponseBody());
  }

  private static String summary(Throwable cause) {
    return cause.getClass().getSimpleName() + detail(": ", cause.getMessage());
  }

  private static String detail(String separator, @Nullable String text) {
    return text == null || text.isBlank() ? "" : separator + text;
  }

  private static String cut(String text, int length) {
    if (text.length() <= length) {
      return text;
    }
    int end = Character.isHighSurrogate(text.charAt(length - 2)) ? length - 2 : length - 1;
    return text.substring(0, end) + "…";
  }
}
