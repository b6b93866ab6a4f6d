package io.baton.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import io.baton.cluster.HandshakeOracle;
import io.baton.cluster.leader.PulseOracle;
import io.baton.cluster.leader.ReceiptsOracle;
import io.baton.config.RateOracle;
import io.baton.lane.AnnouncementOracle;
import io.baton.ledger.FinishesOracle;
import io.baton.message.BodyOracle;
import io.baton.message.KeyOracle;
import io.baton.message.PropertiesOracle;
import io.baton.message.SplitOracle;
import io.baton.message.TimeOracle;
import io.baton.runtime.PeerProblemsOracle;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/** Parsers that are fuzzed in one run. An input's first byte says which of them gets the rest. */
record Target(int maxMebibytes, List<Oracle> oracles) {
  private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

  /** The names that scripts/fuzz.sh knows. */
  enum Name {
    KEYS,
    BODIES,
    PACKS,
    PROPERTIES,
    NOTICES,
    VALUES
  }

  static Target named(String name) {
    return of(Name.valueOf(name.toUpperCase(Locale.ROOT)));
  }

  /** A small body can inflate to the limits of a message, so those targets may allocate more. */
  static Target of(Name name) {
    return switch (name) {
      case KEYS -> new Target(32, List.of(new KeyOracle()));
      case BODIES -> new Target(512, List.of(new BodyOracle()));
      case PACKS -> new Target(512, List.of(new SplitOracle(), new FinishesOracle()));
      case PROPERTIES -> new Target(32, List.of(new PropertiesOracle()));
      case NOTICES ->
          new Target(
              32,
              List.of(
                  new AnnouncementOracle(),
                  new PulseOracle(),
                  new ReceiptsOracle(),
                  new PeerProblemsOracle(),
                  new HandshakeOracle()));
      case VALUES -> new Target(32, List.of(new TimeOracle(), new RateOracle()));
    };
  }

  /** Checks each seed too, so that the classes are loaded before any allocation is counted. */
  List<byte[]> seeds() throws Exception {
    List<byte[]> seeds = new ArrayList<>();
    for (int i = 0; i < oracles.size(); i++) {
      for (byte[] seed : oracles.get(i).seeds()) {
        oracles.get(i).check(seed);
        seeds.add(ByteBuffer.allocate(1 + seed.length).put((byte) i).put(seed).array());
      }
    }
    return seeds;
  }

  void check(byte[] input) throws Exception {
    if (input.length == 0) {
      return;
    }
    Oracle oracle = oracles.get(Byte.toUnsignedInt(input[0]) % oracles.size());
    byte[] rest = Arrays.copyOfRange(input, 1, input.length);
    // An input that reaches new code is charged for loading it, but only the first time.
    if (mebibytesFor(oracle, rest) > maxMebibytes) {
      assertThat(mebibytesFor(oracle, rest)).as("MiB allocated").isLessThanOrEqualTo(maxMebibytes);
    }
  }

  private static long mebibytesFor(Oracle oracle, byte[] input) throws Exception {
    long before = THREADS.getCurrentThreadAllocatedBytes();
    oracle.check(input);
    return (THREADS.getCurrentThreadAllocatedBytes() - before) >> 20;
  }
}
