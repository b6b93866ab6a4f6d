package io.baton.fuzz;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The two methods that Jazzer finds by their names. See docs/fuzzing.md. */
public final class Fuzzer {
  private static Target target;

  private Fuzzer() {}

  /** Takes a target's name, and writes its seeds into the folder that Jazzer is about to read. */
  public static void fuzzerInitialize(String[] arguments) throws Exception {
    target = Target.named(arguments[0]);
    List<byte[]> seeds = target.seeds();
    for (int i = 0; i < seeds.size(); i++) {
      Files.write(Path.of(arguments[1], "seed-" + i), seeds.get(i));
    }
  }

  public static void fuzzerTestOneInput(byte[] input) throws Exception {
    target.check(input);
  }
}
