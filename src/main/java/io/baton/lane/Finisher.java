package io.baton.lane;

import io.baton.ledger.Outcomes;
import io.baton.ledger.State;
import io.baton.ledger.Stored;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;

/** Records handled messages, as many to a commit as have come while the last one ran. */
final class Finisher {
  private static final int MAX_GROUP = 4000;

  private final BlockingQueue<Turn> waiting = new LinkedBlockingQueue<>();
  private final Tenure tenure;
  private final Outcomes outcomes;
  private final Persistence persistence;
  private final Lanes lanes;

  Finisher(Tenure tenure, Plant plant, Persistence persistence, Lanes lanes) {
    this.tenure = tenure;
    this.outcomes = plant.ledger().outcomes();
    this.persistence = persistence;
    this.lanes = lanes;
  }

  void add(Turn turn) {
    waiting.add(turn);
  }

  void run() throws InterruptedException {
    while (true) {
      List<Turn> group = new ArrayList<>(List.of(waiting.take()));
      waiting.drainTo(group, MAX_GROUP);
      commit(group);
    }
  }

  /** On the caller's thread. A finish that breaks off halfway must not let its batch go on. */
  void commitNow(Turn turn) throws InterruptedException {
    try {
      commit(List.of(turn));
    } catch (RuntimeException | Error e) {
      tenure.end();
      throw e;
    }
  }

  private void commit(List<Turn> group) throws InterruptedException {
    List<Stored> messages = group.stream().map(Turn::message).toList();
    persistence.run(() -> outcomes.handled(tenure.member(), messages, Turn.troubled(group)));
    if (tenure.finished(messages, State.HANDLED)) {
      lanes.finished(group);
    }
  }
}
