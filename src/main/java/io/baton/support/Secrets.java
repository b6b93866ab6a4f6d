package io.baton.support;

import java.util.regex.Pattern;

/** Keeps the credentials that URIs carry out of logs, reports and the ledger. */
public final class Secrets {
  private static final Pattern USER = Pattern.compile("(?<=://)[^\\s/?]+@");

  /** Matches every option's value, since no list of names covers each service's secret. */
  private static final Pattern OPTION =
      Pattern.compile(
          "([?&][\\w.%-]++=)(?:RAW\\([^)]*+\\)|RAW\\{[^}]*+}|[^&\\s]*?(?=,?(?:[&\\s]|$)))");

  private Secrets() {}

  /** The text, with the user information and option values of any URI in it masked. */
  public static String mask(String text) {
    return OPTION.matcher(USER.matcher(text).replaceAll("***@")).replaceAll("$1***");
  }
}
