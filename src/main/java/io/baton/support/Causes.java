package io.baton.support;

import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** Looks through the wrappers that Camel and Spring put around an exception. */
public final class Causes {
  /** The walk is bounded because a chain of causes can form a cycle. */
  private static final int MAX_DEPTH = 32;

  private Causes() {}

  /** The failure and its causes, outermost first. */
  public static List<Throwable> of(Throwable failure) {
    return Stream.iterate(failure, Objects::nonNull, Throwable::getCause).limit(MAX_DEPTH).toList();
  }

  public static <T> Optional<T> find(Throwable failure, Class<T> type) {
    return of(failure).stream().filter(type::isInstance).map(type::cast).findFirst();
  }

  public static Throwable root(Throwable failure) {
    List<Throwable> chain = of(failure);
    return chain.get(chain.size() - 1);
  }
}
