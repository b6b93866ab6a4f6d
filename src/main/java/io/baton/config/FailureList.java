package io.baton.config;

import io.baton.support.Text;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.springframework.util.ClassUtils;

/**
 * The failures that a setting names.
 *
 * @param connect whether it names a service that cannot be reached
 * @param timeout whether it names a call that took too long
 */
public record FailureList(
    Set<Integer> statuses, List<Class<?>> exceptions, boolean connect, boolean timeout) {
  private static final int MAX_ENTRIES = 300;

  /** Throws an {@link IllegalArgumentException} whose text follows the setting's name. */
  static FailureList parse(List<String> entries) {
    Set<Integer> statuses = new HashSet<>();
    List<Class<?>> exceptions = new ArrayList<>();
    if (entries.isEmpty() || entries.size() > MAX_ENTRIES) {
      throw new IllegalArgumentException(
          "must have 1 to " + MAX_ENTRIES + " entries. For no failure, write none.");
    }
    if (entries.size() > 1 && entries.contains("none")) {
      throw new IllegalArgumentException("has none beside other entries. It must stand alone.");
    }
    for (String entry : entries) {
      if (entry.matches("[3-5][0-9][0-9]")) {
        statuses.add(Integer.valueOf(entry));
      } else if (!entry.matches("connect|timeout|none")) {
        exceptions.add(exception(entry));
      }
    }
    return new FailureList(
        statuses, exceptions, entries.contains("connect"), entries.contains("timeout"));
  }

  private static Class<?> exception(String name) {
    try {
      return ClassUtils.forName(name, null).asSubclass(Throwable.class);
    } catch (ClassNotFoundException | ClassCastException | LinkageError e) {
      throw new IllegalArgumentException(
          "has "
              + Text.quote(name)
              + ". An entry is a status from 300 to 599, connect, timeout, none, or the full name of"
              + " an exception class in the jar or on loader.path, such as java.io.IOException.",
          e);
    }
  }
}
