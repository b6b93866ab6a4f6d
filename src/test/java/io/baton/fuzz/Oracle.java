package io.baton.fuzz;

import java.util.List;

/** Says what must hold for one parser, whatever its input. */
public interface Oracle {
  /** Inputs for the fuzzer to start from. */
  List<byte[]> seeds() throws Exception;

  /** Throws if the parser does anything but answer rightly, or refuse as it is documented to. */
  void check(byte[] input) throws Exception;
}
