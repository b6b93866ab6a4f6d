package io.baton.bench;

import io.baton.demo.Producer;
import io.baton.demo.Sent;
import io.baton.ledger.Arrivals;
import io.baton.ledger.Database;
import io.baton.ledger.model.IntakeCounts;
import io.baton.ledger.model.Numbering;
import io.baton.ledger.model.Payload;
import io.baton.message.Envelope;
import io.baton.message.Ids;
import io.baton.rig.Pools;
import java.time.Duration;
import java.util.stream.Stream;

/** Puts a backlog straight into a ledger, as a storer would, in a third of the time. */
final class Preload {
  private static final int GROUP = 2000;

  private Preload() {}

  static void into(io.baton.demo.Database server, String topic, Load load) {
    try (Database database = new Database(Pools.of(server), Duration.ofSeconds(60), 1)) {
      Arrivals arrivals = database.open(topic, "claim", null).arrivals();
      Arrivals.Term term = arrivals.beginTerm();
      for (int left = load.messages(); left > 0; left -= GROUP, term = term.next()) {
        arrivals.store(
            term,
            Stream.generate(load::next).limit(Math.min(left, GROUP)).map(Preload::arrival).toList(),
            Numbering.OFF,
            IntakeCounts.NONE);
      }
    }
  }

  private static Arrivals.Arrival arrival(Sent message) {
    return new Arrivals.Arrival(
        new Ids(message.msgId(), message.batchNo()),
        Payload.of(new Envelope(Producer.properties(message), Load.BODY)),
        false,
        null);
  }
}
