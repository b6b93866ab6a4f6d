package io.baton.runtime;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.baton.broker.DeliveryListener;
import io.baton.broker.Notice;
import io.baton.broker.NoticePublisher;
import io.baton.config.Settings;
import io.baton.support.Deadline;
import io.baton.support.Text;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;

/**
 * Tells a topic's other nodes what holds up work on this one, and keeps what they tell it. Any node
 * can then give an operator the whole account. A node of release 0.1 ignores these notices.
 */
final class PeerProblems {
  private static final String TYPE = "problems/1";
  private static final String NODE = "node";
  private static final Duration SEND_EVERY = Duration.ofSeconds(2);
  private static final int MAX_BYTES = 16 << 10;

  /** Each line is shown with the node's id, so that is cut to its limit too. */
  private static final int MAX_LINES = 200;

  private record Heard(List<String> problems, Deadline until) {}

  private final String nodeId;
  private final NoticePublisher notices;
  private final Map<String, Heard> heard = new ConcurrentSkipListMap<>();
  private boolean hadAny;

  PeerProblems(String nodeId, NoticePublisher notices) {
    this.nodeId = nodeId;
    this.notices = notices;
  }

  /** Sends nothing while all is well. Returns the pause before the next call. */
  Duration tell(List<String> problems) {
    if (hadAny || !problems.isEmpty()) {
      notices.send(
          new Notice(TYPE, Map.of(NODE, nodeId), String.join("\n", problems).getBytes(UTF_8)));
    }
    hadAny = !problems.isEmpty();
    return SEND_EVERY;
  }

  /** Takes these notices out ahead of the dispatch route, which a user may have replaced. */
  DeliveryListener before(DeliveryListener others) {
    return (delivery, steps) -> {
      Notice notice = Notice.of(delivery.envelope());
      if (!notice.type().equals(TYPE)) {
        others.receive(delivery, steps);
        return;
      }
      hear(notice);
      delivery.settle();
    };
  }

  void hear(Notice notice) {
    String node = notice.text(NODE);
    String text = new String(notice.body(), 0, Math.min(notice.body().length, MAX_BYTES), UTF_8);
    forgetSilent();
    if (!node.equals(nodeId)) {
      heard.put(
          node.substring(0, Math.min(node.length(), Settings.Node.MAX_ID)),
          new Heard(
              text.lines().limit(MAX_LINES).toList(), Deadline.in(SEND_EVERY.multipliedBy(3))));
    }
  }

  private void forgetSilent() {
    heard.values().removeIf(last -> last.until().passed());
  }

  List<String> all() {
    forgetSilent();
    return heard.entrySet().stream()
        .flatMap(
            node ->
                node.getValue().problems().stream()
                    .map(problem -> Text.oneLine("On the node " + node.getKey() + ": " + problem)))
        .toList();
  }
}
