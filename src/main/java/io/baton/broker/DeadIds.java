package io.baton.broker;

import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Pattern;

/**
 * Makes dead ids, which sort in the order in which their messages died. An id is a rank and a
 * random number, each as 16 hexadecimal digits. The rank is the time, with room for many in a
 * millisecond.
 */
public final class DeadIds {
  /** Sorts after every id of a message of unknown age at the head, and before every other. */
  public static final String FIRST_DATED = "0001";

  private static final Pattern FORM = Pattern.compile("[0-7][0-9a-f]{15}-[0-9a-f]{16}");
  private static final long RANKS_PER_MILLI = 1 << 20;

  /** Leaves room behind each message for others that a pass finds there without an id. */
  private static final long STEP = 1 << 10;

  private final AtomicLong last = new AtomicLong();

  /** For a message that dies now. */
  String next() {
    return of(
        last.accumulateAndGet(
            System.currentTimeMillis() * RANKS_PER_MILLI,
            (before, now) -> Math.max(before + STEP, now)));
  }

  /** For a message of unknown age that stands behind this one, or at the head if that is empty. */
  static String behind(String id) {
    return of(id.isEmpty() ? 0 : Long.parseLong(id, 0, 16, 16) + 1);
  }

  static boolean isValid(String id) {
    return FORM.matcher(id).matches();
  }

  private static String of(long rank) {
    return "%016x-%016x".formatted(rank, ThreadLocalRandom.current().nextLong());
  }
}
