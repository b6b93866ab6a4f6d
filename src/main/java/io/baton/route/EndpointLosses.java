package io.baton.route;

import static io.baton.route.Loss.when;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.camel.util.StringHelper;

/**
 * The shipped endpoints that can succeed without their work. They are judged by the text of the
 * URI, since a part of it may come from the message.
 */
final class EndpointLosses {
  private EndpointLosses() {}

  /**
   * How sending to this URI can lose work, if it can.
   *
   * @param wantsReply whether the step makes a request, for which {@code seda:} waits
   * @param readsStatus whether the route looks at the HTTP status itself
   */
  static Optional<Loss> of(String uri, boolean wantsReply, boolean readsStatus) {
    return switch (scheme(uri)) {
      case "seda" ->
          when(
              !waits(uri, wantsReply),
              "returns before the other route has run",
              "Add waitForTaskToComplete=Always, or use direct:");
      case "direct" ->
          when(
              has(uri, "failIfNoConsumers", "false"),
              "drops the message while its route is missing or stopped",
              "Remove failIfNoConsumers");
      case "http", "https" ->
          when(
              has(uri, "throwExceptionOnFailure", "false") && !readsStatus,
              "takes every HTTP error for success",
              "Use okStatusCodeRange in place of throwExceptionOnFailure");
      case "file" ->
          when(
              has(uri, "fileExist", "Ignore"),
              "writes nothing if the file exists, even half-written",
              "Use fileExist=Override");
      case "controlbus" ->
          when(has(uri, "async", "true"), "returns before its command has run", "Remove async");
      case "stub", "mock", "browse", "dataset", "dataset-test" ->
          when(true, "keeps the message only in memory", "Name a real endpoint");
      default -> Optional.empty();
    };
  }

  static String scheme(String uri) {
    return StringHelper.before(uri, ":", "");
  }

  /** Whether a {@code seda:} endpoint waits for its route. */
  static boolean waits(String uri, boolean wantsReply) {
    return has(uri, "waitForTaskToComplete", "Always")
        || (wantsReply && !has(uri, "waitForTaskToComplete", "Never"));
  }

  private static boolean has(String uri, String option, String value) {
    Matcher found = Pattern.compile("(?i)[?&]" + option + "=([^&]*)").matcher(uri);
    return found.find() && found.group(1).equalsIgnoreCase(value);
  }
}
