package io.baton.demo;

import io.baton.demo.Recorder.Handled;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Draws a bar for each batch. Each handled message is the last letter of its node's id. */
final class Progress {
  /** Where the picture cannot be drawn over, a file say, it is printed only this many times. */
  private static final int PLAIN_PICTURES = 3;

  /** The launcher says, since Java 17 and Java 22 tell it in different ways. */
  private final boolean terminal = Boolean.getBoolean("demo.terminal");

  private final Map<String, Integer> sizes = new LinkedHashMap<>();
  private final long total;
  private int pictures;
  private boolean pictureIsLast;

  Progress(List<Sent> messages) {
    List<Sent> distinct = messages.stream().distinct().toList();
    distinct.forEach(message -> sizes.merge(String.valueOf(message.batchNo()), 1, Integer::sum));
    total = distinct.size();
  }

  /** Prints a line under the picture. The next picture goes under that. */
  void say(String line) {
    System.out.printf("%n%s%n%n", line);
    pictureIsLast = false;
  }

  /** A message that a crash has repeated is drawn once. */
  void show(List<Handled> successes) {
    Map<String, Call> handled = new LinkedHashMap<>();
    successes.forEach(success -> handled.putIfAbsent(success.call().msgId(), success.call()));
    if (!terminal && (long) handled.size() * PLAIN_PICTURES / total <= pictures) {
      return;
    }
    if (pictureIsLast) {
      System.out.print(terminal ? "\033[" + sizes.size() + "A" : System.lineSeparator());
    }
    pictures++;
    pictureIsLast = true;
    Map<String, String> letters = new HashMap<>();
    Map<String, String> owners = new HashMap<>();
    for (Call call : handled.values()) {
      String batch = String.valueOf(call.batchNo());
      String node = call.node();
      letters.merge(batch, node.substring(node.length() - 1), String::concat);
      owners.put(batch, node);
    }
    sizes.forEach(
        (batch, size) -> {
          String done = letters.getOrDefault(batch, "");
          String bar = done + ".".repeat(Math.max(0, size - done.length()));
          System.out.printf(
              "  %-9s [%s] %2d/%d %s%n",
              batch, bar, done.length(), size, owners.getOrDefault(batch, ""));
        });
  }
}
