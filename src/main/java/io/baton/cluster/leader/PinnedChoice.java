package io.baton.cluster.leader;

import static java.util.Objects.requireNonNull;

import io.baton.broker.Notice;
import io.baton.broker.NoticePublisher;
import io.baton.cluster.NodeIdentity;
import io.baton.config.Topic;
import io.baton.ledger.Replica;
import io.baton.ledger.Replica.Pin;
import io.baton.support.Ip;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.slf4j.LoggerFactory;

/** The node with the pinned address leads. A moved pin spreads with every pulse. */
public final class PinnedChoice extends LeaderChoice {
  static final String TYPE = "pin";

  private final Topic topic;
  private final Ip own;
  private final Replica replica;
  private final NoticePublisher notices;
  private volatile Pin pin;

  public PinnedChoice(Topic topic, NodeIdentity self, Replica replica, NoticePublisher notices) {
    this.topic = topic;
    this.own = addressOf(self);
    this.replica = replica;
    this.notices = notices;
    String configured =
        Ip.parse(requireNonNull(topic.settings().pinnedIp())).orElseThrow().toString();
    pin =
        replica
            .pin()
            .filter(kept -> kept.base().equals(configured))
            .orElse(new Pin(configured, configured, 0));
    replica.keep(pin);
  }

  Ip pin() {
    return Ip.parse(pin.ip()).orElseThrow();
  }

  void move(Ip ip) throws IOException, InterruptedException {
    Pin moved =
        new Pin(pin.base(), ip.toString(), Math.max(System.currentTimeMillis(), pin.version() + 1));
    notices.sendConfirmed(new Notice(TYPE, fields(moved)));
    adopt(moved);
  }

  @Override
  Ip ip() {
    return own;
  }

  @Override
  Optional<Pulse> choose(List<Pulse> candidates) {
    Ip pinned = pin();
    return candidates.stream().filter(node -> node.ip().equals(pinned)).min(Pulse.RANK);
  }

  @Override
  Map<String, Object> news() {
    return fields(pin);
  }

  private static Map<String, Object> fields(Pin pin) {
    return Map.of("pinBase", pin.base(), "pin", pin.ip(), "pinVersion", pin.version());
  }

  @Override
  void hear(Notice notice) {
    if (Ip.parse(notice.text("pin")).isPresent()) {
      adopt(new Pin(notice.text("pinBase"), notice.text("pin"), notice.number("pinVersion")));
    }
  }

  /** A move counts only against the pinned-ip under which it was made. */
  private synchronized void adopt(Pin heard) {
    boolean later =
        heard.version() > pin.version()
            || (heard.version() == pin.version() && heard.ip().compareTo(pin.ip()) > 0);
    if (heard.base().equals(pin.base()) && later) {
      replica.keep(heard);
      pin = heard;
      LoggerFactory.getLogger(PinnedChoice.class)
          .info("The pin has moved to {}. topic={}", heard.ip(), topic.name());
    }
  }

  @Override
  Optional<String> remark() {
    return Optional.of("pinned to " + pin.ip());
  }
}
