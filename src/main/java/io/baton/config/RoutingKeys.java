package io.baton.config;

import java.util.BitSet;
import java.util.List;

/** Routing keys as a topic exchange reads them: '*' stands for one word, and '#' for any number. */
public final class RoutingKeys {
  private RoutingKeys() {}

  public static boolean isPattern(String key) {
    return words(key).contains("*") || words(key).contains("#");
  }

  public static boolean matches(String pattern, String key) {
    List<String> words = words(key);
    BitSet taken = new BitSet(); // How many words the pattern so far can stand for.
    taken.set(0);
    for (String wanted : words(pattern)) {
      BitSet next = new BitSet();
      for (int count : taken.stream().toArray()) {
        if (wanted.equals("#")) {
          next.set(count, words.size() + 1);
        } else if (count < words.size()
            && (wanted.equals("*") || wanted.equals(words.get(count)))) {
          next.set(count + 1);
        }
      }
      taken = next;
    }
    return taken.get(words.size());
  }

  private static List<String> words(String key) {
    return key.isEmpty() ? List.of() : List.of(key.split("\\.", -1));
  }
}
