package io.baton.runtime;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.baton.broker.Notice;
import java.util.Map;
import org.junit.jupiter.api.Test;

class PeerProblemsTest {
  @Test
  void aLongNameAndManyLinesDoNotMultiply() {
    PeerProblems peers = new PeerProblems("a", null);

    peers.hear(
        new Notice(
            "problems/1", Map.of("node", "n".repeat(2000)), "x\n".repeat(8000).getBytes(UTF_8)));

    assertThat(peers.all()).hasSize(200).containsOnly("On the node " + "n".repeat(100) + ": x");
  }
}
