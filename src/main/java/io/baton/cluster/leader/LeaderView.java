package io.baton.cluster.leader;

import io.baton.cluster.ClusterView;
import io.baton.cluster.Engine;
import io.baton.cluster.Leadership;
import io.baton.cluster.NodeIdentity;
import io.baton.cluster.NodeStatus;
import io.baton.config.Topic;
import io.baton.intake.Storer;
import io.baton.support.Ip;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.slf4j.LoggerFactory;

/** The nodes under pinned and lowest-ip, as their pulses show them. */
record LeaderView(
    NodeIdentity self, Topic topic, Election election, Succession succession, Runnable decideNow)
    implements ClusterView, Leadership {
  @Override
  public Optional<Engine> engine() {
    return Optional.ofNullable(succession.active()).map(Succession.Active::engine);
  }

  @Override
  public List<NodeStatus> nodes() {
    String leader = isMine() ? "" : election.otherLeader().map(Pulse::process).orElse("");
    List<NodeStatus> nodes = new ArrayList<>(election.peers.statuses(System.nanoTime(), leader));
    nodes.removeIf(node -> node.id().equals(self.id())); // An earlier process of this node.
    NodeStatus.Role role = isMine() ? NodeStatus.Role.LEADER : NodeStatus.Role.STANDBY;
    nodes.add(
        new NodeStatus(self.id(), election.choice.ip().toString(), role, (long) batches(), 0));
    return nodes;
  }

  @Override
  public void pause(boolean on) throws IOException, InterruptedException {
    election.pause.order(on);
    decideNow.run();
  }

  @Override
  public Optional<Leadership> leadership() {
    return Optional.of(this);
  }

  @Override
  public Optional<Leader> leader() {
    return isMine()
        ? Optional.of(new Leader(self.id(), election.choice.ip()))
        : election.otherLeader().map(node -> new Leader(node.node(), node.ip()));
  }

  @Override
  public boolean isMine() {
    return succession.active() != null || (election.isChosen() && election.otherLeader().isEmpty());
  }

  @Override
  public Optional<Ip> pin() {
    return election.choice instanceof PinnedChoice pinned
        ? Optional.of(pinned.pin())
        : Optional.empty();
  }

  @Override
  public Optional<String> movePin(Ip ip) throws IOException, InterruptedException {
    ((PinnedChoice) election.choice).move(ip);
    decideNow.run();
    if (election.choice.ip().equals(ip)
        || election.peers.live(System.nanoTime()).stream()
            .anyMatch(node -> node.accepting() && node.ip().equals(ip))) {
      return Optional.empty();
    }
    String warning = "No live node has the address " + ip + ". Messages wait until one does.";
    LoggerFactory.getLogger(LeaderView.class).warn("{} topic={}", warning, topic.name());
    return Optional.of(warning);
  }

  @Override
  public String describe() {
    List<String> parts = new ArrayList<>();
    parts.add(
        isMine()
            ? "leader"
            : leader()
                .map(leader -> "standby behind " + leader)
                .orElse("standby, and nobody is consuming"));
    Succession.Active current = succession.active();
    int window = Storer.prefetch(topic);
    if (current != null && current.tenure().acks.size() >= window) {
      parts.add(
          "the window of " + window + " messages is full, so a stuck batch holds up the others");
    }
    election.choice.remark().ifPresent(parts::add);
    return String.join("; ", parts);
  }
}
