package io.baton.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.fuzz.Inputs;
import io.baton.fuzz.Oracle;
import java.util.List;

/** Whatever another node tells, an operator gets single lines of a bounded total length. */
public final class PeerProblemsOracle implements Oracle {
  @Override
  public List<byte[]> seeds() {
    return Inputs.texts("node=b\n\nThe ledger is away.\r\nSo is the broker.", "node=a\n\nMine.");
  }

  @Override
  public void check(byte[] input) {
    PeerProblems peers = new PeerProblems("a", null);
    peers.hear(Inputs.notice(input));
    List<String> problems = peers.all();

    assertThat(problems).noneMatch(line -> line.chars().anyMatch(Character::isISOControl));
    assertThat(problems.stream().mapToInt(String::length).sum()).isLessThan(1 << 20);
  }
}
