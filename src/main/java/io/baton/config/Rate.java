package io.baton.config;

import io.baton.support.Text;
import java.time.Duration;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.springframework.boot.convert.DurationStyle;

/** So many calls in so long a time. */
public record Rate(long calls, Duration per) {
  private static final int MAX_CALLS = 1_000_000;
  private static final Pattern FORM = Pattern.compile("([1-9][0-9]{0,6}) ?/ ?([smh])");

  /** Throws an {@link IllegalArgumentException} whose text follows the setting's name. */
  static Rate parse(String text) {
    Matcher parts = FORM.matcher(text);
    if (!parts.matches() || Long.parseLong(parts.group(1)) > MAX_CALLS) {
      throw new IllegalArgumentException(
          "is "
              + Text.quote(text)
              + ". It must be 1 to "
              + MAX_CALLS
              + " calls per s, m or h, such as 50/s or 1000/m. For no limit, leave it out.");
    }
    return new Rate(
        Long.parseLong(parts.group(1)), DurationStyle.SIMPLE.parse("1" + parts.group(2)));
  }

  /** The time from one call's start to the next. */
  public Duration interval() {
    return per.dividedBy(calls);
  }
}
