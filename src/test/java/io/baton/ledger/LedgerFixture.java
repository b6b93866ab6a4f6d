package io.baton.ledger;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.AMQP.BasicProperties;
import io.baton.ledger.Arrivals.Arrival;
import io.baton.ledger.Arrivals.Term;
import io.baton.ledger.Claims.Claim;
import io.baton.ledger.model.BatchHead;
import io.baton.ledger.model.FailureHistory;
import io.baton.ledger.model.IntakeCounts;
import io.baton.ledger.model.Member;
import io.baton.ledger.model.Numbering;
import io.baton.ledger.model.Payload;
import io.baton.ledger.model.Setback;
import io.baton.ledger.model.StoredMessage;
import io.baton.message.Envelope;
import io.baton.message.Ids;
import io.baton.rig.Pools;
import java.time.Duration;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** A new ledger for each test, and a storer with a term in it. */
abstract class LedgerFixture {
  private final List<Database> opened = new CopyOnWriteArrayList<>();
  io.baton.demo.Database server;
  Database database;
  Ledger ledger;
  Term term;

  /** A new, empty database. */
  abstract io.baton.demo.Database create();

  @BeforeEach
  void open() {
    server = create();
    database = node();
    ledger = database.open("orders", "claim", null);
    term = ledger.arrivals().beginTerm();
  }

  @AfterEach
  void close() {
    opened.forEach(Database::close);
  }

  Database node() {
    Database node = new Database(Pools.of(server), Duration.ofSeconds(4), 1);
    opened.add(node);
    return node;
  }

  static Arrival arrival(String msgId, String batchNo) {
    return new Arrival(
        new Ids(msgId, batchNo),
        Payload.of(new Envelope(new BasicProperties(), msgId.getBytes(UTF_8))),
        false,
        null);
  }

  List<StoredMessage> store(Arrival... group) {
    return store(Numbering.OFF, List.of(group)).stored();
  }

  Arrivals.Result store(Numbering numbering, List<Arrival> group) {
    Arrivals.Result result =
        ledger.arrivals().store(term, group, numbering, IntakeCounts.NONE).orElseThrow();
    term = term.next();
    return result;
  }

  Member join(String id) {
    return ledger.roster().join(id, "10.0.0.1", id).orElseThrow();
  }

  List<Claim> claim(Member member, String... batches) {
    return ledger
        .claims()
        .claim(member, List.of(batches), head -> true, OptionalLong.empty())
        .won();
  }

  void renew(String process) {
    database.leases().renew(process, List.of(ledger));
  }

  void failed(
      Member member,
      StoredMessage message,
      FailureHistory history,
      String error,
      Duration delay,
      boolean elsewhere) {
    Setback.Kind kind = elsewhere ? Setback.Kind.MOVED : Setback.Kind.COUNTED;
    ledger.outcomes().setBack(member, List.of(new Setback(kind, message, history, error, delay)));
  }

  BatchHead head(String batch) {
    return ledger.backlog().heads(List.of(batch)).get(0);
  }

  StoredMessage stored(String msgId) {
    return ledger.arrivals().entries().find(List.of(msgId)).get(0).stored();
  }

  int handled(Member member, String... msgIds) {
    return ledger
        .outcomes()
        .handled(member, Stream.of(msgIds).map(this::stored).toList(), List.of());
  }
}
