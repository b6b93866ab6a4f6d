package io.baton.cluster.leader;

import io.baton.broker.Notice;
import io.baton.support.Ip;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;

/**
 * A node's sign of life under pinned and lowest-ip.
 *
 * @param number rises with each; hearing its own, a node knows that it has read its queue that far
 * @param ip the address that it ranks by
 * @param nominated the management API has listed it
 * @param consuming it consumes the intake, or waits in line to
 * @param epoch of the leadership in which it may be starting messages, or 0
 * @param will the number of the last will that it holds
 */
record Pulse(
    String node,
    String process,
    long number,
    Ip ip,
    boolean accepting,
    boolean nominated,
    boolean consuming,
    long epoch,
    long will) {
  static final String TYPE = "pulse";

  /** Lowest address first. Two nodes on one address are told apart by their ids. */
  static final Comparator<Pulse> RANK = Comparator.comparing(Pulse::ip).thenComparing(Pulse::node);

  static Pulse of(Notice notice) {
    return new Pulse(
        notice.text("node"),
        notice.text("process"),
        notice.number("number"),
        Ip.parse(notice.text("ip")).orElseThrow(() -> new IllegalArgumentException("Not a pulse")),
        notice.flag("accepting"),
        notice.flag("nominated"),
        notice.flag("consuming"),
        notice.number("epoch"),
        notice.number("will"));
  }

  Notice notice(Map<String, Object> more) {
    Map<String, Object> fields = new HashMap<>(more);
    fields.putAll(
        Map.of(
            "node",
            node,
            "process",
            process,
            "number",
            number,
            "ip",
            ip.toString(),
            "accepting",
            accepting,
            "nominated",
            nominated,
            "consuming",
            consuming,
            "epoch",
            epoch,
            "will",
            will));
    return new Notice(TYPE, fields);
  }
}
