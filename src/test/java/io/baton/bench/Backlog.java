package io.baton.bench;

import io.baton.demo.Sent;
import java.util.List;
import java.util.stream.IntStream;

/** Messages of 256 bytes, spread over 1,000 batches. No two backlogs of one source share an id. */
final class Backlog {
  static final int BATCHES = 1000;
  static final int BODY_BYTES = 256;

  private static final String BODY = "\"" + "x".repeat(BODY_BYTES - 2) + "\"";

  private int made;

  List<Sent> next(int size) {
    int first = made;
    made += size;
    return IntStream.range(first, made)
        .mapToObj(n -> new Sent("message-" + n, "batch-" + n % BATCHES, BODY))
        .toList();
  }
}
