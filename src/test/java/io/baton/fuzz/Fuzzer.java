package io.baton.fuzz;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;

/** The two methods that Jazzer finds by their names. See docs/fuzzing.md. */
public final class Fuzzer {
  private static final int LONG_SEED_BYTES = 2048;

  private static Target target;

  private Fuzzer() {}

  /** Takes a target's name, and writes its seeds into the folder that Jazzer is about to read. */
  public static void fuzzerInitialize(String[] arguments) throws Exception {
    target = Target.named(arguments[0]);
    List<byte[]> seeds = target.seeds();
    for (int i = 0; i < seeds.size(); i++) {
      Files.write(Path.of(arguments[1], "seed-" + i), seeds.get(i));
    }
    // Jazzer lets its inputs outgrow the longest seed only slowly.
    byte[] first = seeds.get(0);
    Files.write(Path.of(arguments[1], "seed-long"), Arrays.copyOf(first, LONG_SEED_BYTES));
  }

  public static void fuzzerTestOneInput(byte[] input) throws Exception {
    target.check(input);
  }
}
