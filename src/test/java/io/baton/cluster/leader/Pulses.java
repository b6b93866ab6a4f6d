package io.baton.cluster.leader;

import io.baton.support.Ip;

/** Signs of life for tests. A node's process is named after it. */
final class Pulses {
  private Pulses() {}

  static Pulse node(String id, String ip, boolean nominated, boolean consuming) {
    return new Pulse(id, id, 1, Ip.parse(ip).orElseThrow(), true, nominated, consuming, 0, 1);
  }

  static Pulse pulse(String id, long number, boolean accepting, long epoch, long will) {
    Ip ip = Ip.parse("10.0.0.1").orElseThrow();
    return new Pulse(id, id, number, ip, accepting, true, epoch > 0, epoch, will);
  }
}
