package io.baton.cluster.leader;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.fuzz.Inputs;
import io.baton.fuzz.Oracle;
import java.util.List;
import java.util.Map;

/** A pulse is refused, or else is the same when it is sent on. */
public final class PulseOracle implements Oracle {
  @Override
  public List<byte[]> seeds() {
    return Inputs.texts(
        "node=a\nprocess=p\nnumber=1\nip=10.0.0.1\naccepting=true\nepoch=5\nwill=2",
        "node=b\nip=[::ffff:10.0.0.1]\nnominated=true\nconsuming=false",
        "ip=fe80::1");
  }

  @Override
  public void check(byte[] input) {
    Pulse pulse;
    try {
      pulse = Pulse.of(Inputs.notice(input));
    } catch (IllegalArgumentException refused) {
      return;
    }
    assertThat(Pulse.of(pulse.notice(Map.of()))).isEqualTo(pulse);
  }
}
