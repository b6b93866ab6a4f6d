package io.baton.config;

import io.baton.support.Refusal;
import java.util.Comparator;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.EnumerablePropertySource;
import org.springframework.core.env.PropertySource;
import org.springframework.core.env.SystemEnvironmentPropertySource;

/**
 * The names that Spring Boot looked for, and so the only ones that have an effect. Boot's own check
 * for unknown names leaves out the environment and system properties.
 */
final class SettingNames {
  /** What Kubernetes injects for a service called baton. */
  private static final Pattern KUBERNETES = Pattern.compile("BATON_(PORT(_.*)?|SERVICE_.*)");

  private static final String INDEX = "(\\[\\d+]|[._]\\d+_?)$";

  private final Set<String> settings = new TreeSet<>();
  private final Set<String> sections = new TreeSet<>();

  private final Set<String> lists = new TreeSet<>();

  void add(String name, boolean section, boolean list) {
    if (list) {
      lists.add(uniform(name));
    }
    (section ? sections : settings).add(name);
  }

  void refuseOthers(ConfigurableEnvironment environment) {
    Set<String> problems = new TreeSet<>();
    String cure = "Correct or remove it. docs/settings.md lists every setting.";
    for (PropertySource<?> source : environment.getPropertySources()) {
      if (!(source instanceof EnumerablePropertySource<?> listed)) {
        continue;
      }
      for (String name : listed.getPropertyNames()) {
        String upper = name.toUpperCase(Locale.ROOT);
        if (upper.startsWith("BATON.") || upper.startsWith("BATON[")) {
          if (!isKey(name, source.getProperty(name))) {
            problems.add(unknown(name, UnaryOperator.identity()));
          }
        } else if (source instanceof SystemEnvironmentPropertySource
            && upper.startsWith("BATON_")
            && !isVariable(upper)) {
          problems.add(unknown(name, SettingNames::variable));
          if (upper.startsWith("BATON_TOPICS_")) {
            cure =
                "Correct or remove it. A variable cannot introduce a topic with '-' in its name:"
                    + " name that topic in a file, a flag or SPRING_APPLICATION_JSON.";
          }
        }
      }
    }
    if (!problems.isEmpty()) {
      throw new Refusal(String.join("\n", problems), cure);
    }
  }

  private boolean isKey(String name, @Nullable Object value) {
    String key = uniform(name);
    String list = uniform(name.replaceFirst(INDEX, ""));
    return lists.contains(list)
        || settings.stream().map(SettingNames::uniform).anyMatch(key::equals)
        || ("".equals(value) && sections.stream().map(SettingNames::uniform).anyMatch(key::equals));
  }

  private boolean isVariable(String name) {
    String plain = name.replaceFirst(INDEX, "");
    return KUBERNETES.matcher(name).matches()
        || sections.stream().map(SettingNames::variable).anyMatch(s -> s.equals(name) && isTopic(s))
        || settings.stream()
            .anyMatch(s -> plain.equals(variable(s)) || plain.equals(variable(s.replace("-", ""))));
  }

  /** A variable that names only a topic. With any value but the empty one, binding has failed. */
  private static boolean isTopic(String variable) {
    return variable.matches("BATON_TOPICS_[^_]+");
  }

  private String unknown(String name, UnaryOperator<String> spelling) {
    String typed = uniform(name);
    String bare = uniform(name.replaceFirst(INDEX, ""));
    if (settings.stream().map(SettingNames::uniform).anyMatch(bare::equals)) {
      return name
          + " is part of a list, but that setting takes one text. In a key, join places with ' + '.";
    }
    return settings.stream()
        .map(spelling)
        .min(Comparator.comparingInt(candidate -> distance(typed, uniform(candidate))))
        .map(nearest -> name + " is not a setting. The nearest is " + nearest + ".")
        .orElse(name + " is not a setting.");
  }

  /** Spring Boot takes max-delay, maxDelay and max_delay for one name. */
  private static String uniform(String name) {
    return name.toLowerCase(Locale.ROOT).replaceAll("\\.?\\[", ".").replaceAll("[-_\\]]", "");
  }

  private static String variable(String name) {
    return name.toUpperCase(Locale.ROOT).replace("]", "").replaceAll("[-.\\[]", "_");
  }

  /** The number of single-character edits between two names. */
  private static int distance(String a, String b) {
    int[] row = IntStream.rangeClosed(0, b.length()).toArray();
    for (int i = 0; i < a.length(); i++) {
      int[] next = new int[row.length];
      next[0] = i + 1;
      for (int j = 0; j < b.length(); j++) {
        int replace = row[j] + (a.charAt(i) == b.charAt(j) ? 0 : 1);
        next[j + 1] = Math.min(replace, Math.min(row[j + 1], next[j]) + 1);
      }
      row = next;
    }
    return row[b.length()];
  }
}
