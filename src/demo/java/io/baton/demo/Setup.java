package io.baton.demo;

import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** What differs in the demo from one strategy to the next. */
enum Setup {
  CLAIM("on a shared H2 server"),
  PINNED("each on its own H2, pinned to the first"),
  LOWEST_IP("each on its own H2, as 10.0.0.9, 10.0.0.10 and 10.0.0.100");

  /** Only announced: every node listens on loopback. */
  private static final List<String> ADDRESSES = List.of("10.0.0.9", "10.0.0.10", "10.0.0.100");

  final String description;

  Setup(String description) {
    this.description = description;
  }

  static Optional<Setup> named(String strategy) {
    return Arrays.stream(values()).filter(setup -> setup.strategy().equals(strategy)).findAny();
  }

  private String strategy() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  /** The settings of the node with this index. */
  Map<String, String> settings(Broker broker, String topic, int node) {
    Map<String, String> settings = new HashMap<>();
    settings.put("baton.topics." + topic + ".strategy", strategy());
    if (this != CLAIM) {
      settings.put("baton.node.ip", ADDRESSES.get(node));
      broker.managementUrl().ifPresent(url -> settings.put("baton.management-url", url.toString()));
    }
    if (this == PINNED) {
      settings.put("baton.topics." + topic + ".pinned-ip", ADDRESSES.get(0));
    }
    return settings;
  }

  /** Does what an operator must do once the pinned node has died. */
  void afterKill(List<NodeProcess> nodes, String topic, Progress progress) {
    if (this != PINNED) {
      return;
    }
    NodeProcess next = nodes.get(1);
    next.process()
        .await(
            "aware of the death",
            () -> next.get("/actuator/health").body().contains("nobody is consuming"));
    String call = "/api/topics/" + topic + "/pin?ip=" + ADDRESSES.get(1);
    progress.say(next.id() + " reports that nobody is consuming. POST " + call);
    HttpResponse<String> answer =
        next.send(HttpRequest.newBuilder(next.uri(call)).POST(HttpRequest.BodyPublishers.noBody()));
    if (answer.statusCode() != 200) {
      throw new IllegalStateException("The pin did not move: " + answer.body());
    }
  }
}
