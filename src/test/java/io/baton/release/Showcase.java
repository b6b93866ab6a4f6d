package io.baton.release;

import io.baton.demo.Sent;
import io.baton.rig.ManagementMock;
import io.baton.rig.Node;
import io.baton.rig.NodePlan;
import io.baton.rig.Rig;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/**
 * A node that is given every setting of the release, and so can show its whole public face. A node
 * refuses a setting that it does not know, and names it, so the start itself tests the settings.
 */
final class Showcase {
  static final String TOKEN = "showcase";
  static final String IP = "10.0.0.1";

  /** What stands for a topic's name in the lists. */
  static final String ANY_TOPIC = "{topic}";

  private final Set<String> settings = new TreeSet<>();
  private final Topic claim;
  private final Topic pinned;
  private final Node node;

  Showcase(Rig rig, NodePlan plan) {
    claim = Topic.add(rig, plan);
    pinned = Topic.add(rig, plan);
    Map<String, Object> ofTheNode =
        Map.of(
            "baton.api.token",
            TOKEN,
            "baton.lease",
            "10s",
            "baton.management-url",
            rig.scope().open(ManagementMock::new).url(),
            "baton.node.id",
            "showcase",
            "baton.node.ip",
            IP,
            "baton.reload",
            false,
            "baton.retention",
            "7d",
            "baton.routes",
            "./routes");
    ofTheNode.forEach(plan::set);
    settings.addAll(ofTheNode.keySet());
    set(
        claim,
        "batch-no=header:batchNo",
        "concurrency=4",
        "exchange=" + claim.name(),
        "msg-id=header:msgID",
        "on-exhausted=park",
        "retry.attempts=1",
        "retry.delay=1s",
        "retry.max-delay=1h",
        "routing-key=" + claim.name(),
        "sequence.first=1",
        "sequence.from=json:/step",
        "sequence.gap-timeout=1ms",
        "sequence.on-gap=park",
        "timeout=30s",
        "transactional=false");
    set(
        pinned,
        "handler=log:showcase?showHeaders=true&showBody=false&showBodyType=false",
        "max-backlog=100",
        "pinned-ip=" + IP,
        "queue.max-in-memory-bytes=1MB",
        "queue.max-in-memory-length=100",
        "queue.max-length=100",
        "queue.max-length-bytes=1MB",
        "queue.overflow=reject-publish",
        "queue.replicas=1",
        "strategy=pinned",
        "window=100");
    node = plan.start("showcase");
    claim.recorder().behave(call -> call.batchNo().equals("stuck") ? 500 : 200);
    claim.producer().publish(Sent.step("fine", 1), Sent.step("stuck", 1), Sent.step("gap", 2));
  }

  private void set(Topic topic, String... assignments) {
    for (String assignment : assignments) {
      String[] nameAndValue = assignment.split("=", 2);
      topic.set(nameAndValue[0], nameAndValue[1]);
      settings.add("baton.topics." + ANY_TOPIC + "." + nameAndValue[0]);
    }
  }

  Node node() {
    return node;
  }

  /** Its batch "fine" is handled, "stuck" fails in the handler, and "gap" lacks its number 1. */
  Topic claim() {
    return claim;
  }

  /** Its handler logs the headers that it gets. */
  Topic pinned() {
    return pinned;
  }

  /** The names of the settings that the node has accepted. */
  Set<String> settings() {
    return settings;
  }

  /** Takes this run's topic names out of a text. */
  String general(String text) {
    return text.replace(claim.name(), ANY_TOPIC).replace(pinned.name(), ANY_TOPIC);
  }
}
