package io.baton.demo;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A message as its producer knows it. */
public record Sent(String msgId, @Nullable String batchNo, String body) {
  /** How the batches of {@link #orders} begin. */
  public static final String ORDER = "order-";

  /** Step {@code step} of a batch, with a small JSON body. */
  public static Sent step(String batchNo, int step) {
    return new Sent(
        batchNo + "-" + step, batchNo, "{\"order\":\"" + batchNo + "\",\"step\":" + step + "}");
  }

  /** Steps {@code first} to {@code last} of one batch. */
  public static List<Sent> steps(String batchNo, int first, int last) {
    return IntStream.rangeClosed(first, last).mapToObj(step -> step(batchNo, step)).toList();
  }

  /** Steps {@code first} to {@code last} of batches {@code order-1} and up, interleaved. */
  public static List<Sent> orders(int batches, int first, int last) {
    List<Sent> messages = new ArrayList<>();
    for (int step = first; step <= last; step++) {
      for (int batch = 1; batch <= batches; batch++) {
        messages.add(step(ORDER + batch, step));
      }
    }
    return messages;
  }

  /** The same messages, with every {@code nth} sent twice. */
  public static List<Sent> withDuplicates(List<Sent> messages, int nth) {
    List<Sent> all = new ArrayList<>();
    for (int i = 0; i < messages.size(); i++) {
      all.add(messages.get(i));
      if ((i + 1) % nth == 0) {
        all.add(messages.get(i));
      }
    }
    return all;
  }
}
