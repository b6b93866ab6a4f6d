package io.baton.ledger;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.ledger.Arrivals.Arrival;
import io.baton.ledger.Arrivals.Result;
import io.baton.ledger.model.IntakeCounts;
import io.baton.ledger.model.Member;
import io.baton.ledger.model.MessageState;
import io.baton.ledger.model.Numbering;
import io.baton.ledger.model.StoredMessage;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.LongStream;
import net.jqwik.api.Arbitraries;
import org.junit.jupiter.api.Test;

/** How any database's ledger orders numbered messages. A message's id is its batch and number. */
abstract class ResequencingContract extends RoundTripContract {
  private static final Numbering PATIENT = new Numbering(1, Duration.ofHours(1), false);

  /** A wait that is over as it begins, however the database rounds its clock. */
  private static final Duration OVER = Duration.ofSeconds(-1);

  private static final Numbering PARKS = new Numbering(1, OVER, false);
  private static final Numbering SKIPS = new Numbering(1, OVER, true);

  private static Arrival numbered(String msgId, String batch, long number) {
    Arrival plain = arrival(msgId, batch);
    return new Arrival(plain.ids(), plain.payload(), false, number);
  }

  private Result send(Numbering numbering, long... numbers) {
    return store(
        numbering, LongStream.of(numbers).mapToObj(n -> numbered("a" + n, "a", n)).toList());
  }

  /** What a lane would read, from position 1 on, which has no holes. */
  private List<String> order(String batch) {
    List<StoredMessage> read =
        ledger.backlog().read(List.of(new Backlog.Cursor(batch, 1)), 1000, 0);
    assertThat(read)
        .extracting(StoredMessage::position)
        .containsExactlyElementsOf(LongStream.rangeClosed(1, read.size()).boxed().toList());
    return read.stream().map(StoredMessage::msgId).toList();
  }

  private static List<String> upTo(String batch, long last) {
    return LongStream.rangeClosed(1, last).mapToObj(n -> batch + n).toList();
  }

  private Reports.Gap gap() {
    return ledger.reports().batches(List.of("a")).get(0).gap();
  }

  @Test
  void anEarlyMessageWaitsInTheLedgerForTheNextStorer() {
    assertThat(send(PATIENT, 3, 2).stored()).isEmpty();
    assertThat(ledger.backlog().batches("", 10)).isEmpty();
    assertThat(ledger.gaps().resolveDue(PATIENT, true)).isEmpty();
    assertThat(gap().parked()).isFalse();
    ledger = node().open("orders", "claim", null);
    term = ledger.arrivals().beginTerm();

    assertThat(send(PATIENT, 1).stored()).extracting(StoredMessage::msgId).isEqualTo(upTo("a", 3));
    assertThat(order("a")).isEqualTo(upTo("a", 3));
    assertThat(ledger.backlog().payloads(List.of(stored("a3"))).get("a3").body())
        .asString()
        .isEqualTo("a3");
    assertThat(gap()).isNull();
  }

  @Test
  void aRepeatedOrPassedNumberIsRefusedAndTheRestIsStored() {
    send(PATIENT, 1, 4);

    Result result =
        store(
            PATIENT,
            List.of(
                numbered("passed", "a", 1),
                numbered("held", "a", 4),
                numbered("a2", "a", 2),
                numbered("twin", "a", 2),
                numbered("zero", "a", 0)));

    assertThat(result.refused()).containsOnlyKeys("passed", "held", "twin", "zero");
    assertThat(result.refused().get("passed")).contains("1 is already passed");
    assertThat(result.refused().get("held")).contains("4 is repeated");
    assertThat(result.refused().get("twin")).contains("2 is repeated");
    assertThat(result.refused().get("zero")).contains("sequence.first is 1");
    assertThat(ledger.arrivals().known(result.refused().keySet())).isEmpty();
    assertThat(order("a")).isEqualTo(upTo("a", 2));
    assertThat(ledger.reports().counts().waiting()).isEqualTo(3);
  }

  @Test
  void aBatchBeginsAtTheFirstNumberThatIsSet() {
    send(new Numbering(-1, Duration.ofHours(1), false), 1, 0, -1);

    assertThat(order("a")).containsExactly("a-1", "a0", "a1");
  }

  @Test
  void aGapParksItsBatchAndHeals() {
    send(PARKS, 1, 4);
    ledger.gaps().resolveDue(PARKS, false);
    assertThat(gap().parked()).as("while timeouts are suspended").isFalse();

    assertThat(ledger.gaps().resolveDue(PARKS, true)).containsExactly("batchNo=\"a\" missing=2..3");
    assertThat(ledger.gaps().resolveDue(PARKS, true)).as("only once").isEmpty();
    send(PARKS, 3);

    assertThat(gap().parked()).isTrue();
    assertThat(gap().missing()).isEqualTo(2);
    assertThat(gap().first().ids().msgId()).isEqualTo("a3");
    assertThat(gap().first().state()).isEqualTo(MessageState.EARLY);
    assertThat(ledger.reports().parkedBatches("", 10)).containsExactly("a");
    assertThat(ledger.reports().counts())
        .isEqualTo(new Reports.Counts(3, 0, 0, 1, IntakeCounts.NONE));

    send(PARKS, 2);

    assertThat(order("a")).isEqualTo(upTo("a", 4));
    assertThat(ledger.reports().parkedBatches("", 10)).isEmpty();
    assertThat(ledger.reports().counts())
        .isEqualTo(new Reports.Counts(4, 0, 0, 0, IntakeCounts.NONE));
  }

  @Test
  void gapsAreSkippedOneByOneAndTheirNumbersHavePassed() {
    send(SKIPS, 1, 4, 5, 7);

    assertThat(ledger.gaps().resolveDue(SKIPS, true)).containsExactly("batchNo=\"a\" missing=2..3");
    assertThat(send(SKIPS, 2).refused()).containsOnlyKeys("a2");
    assertThat(ledger.gaps().resolveDue(SKIPS, true)).containsExactly("batchNo=\"a\" missing=6..6");
    assertThat(order("a")).containsExactly("a1", "a4", "a5", "a7");
    assertThat(ledger.roster().roll().nudges()).isEqualTo(2);
  }

  @Test
  void anOperatorSkipsOnlyTheGapThatWasNamed() {
    send(PATIENT, 3, 5);

    assertThat(ledger.gaps().skip("a", 2, PATIENT)).isFalse();
    assertThat(ledger.gaps().skip("a", 1, PATIENT)).isTrue();
    assertThat(ledger.gaps().skip("a", 1, PATIENT)).as("a second click").isFalse();

    assertThat(order("a")).containsExactly("a3");
    assertThat(gap().missing()).isEqualTo(4);
  }

  @Test
  void aParkedBatchGoesOnOnceResequencingIsOff() {
    send(PARKS, 3, 2);
    ledger.gaps().resolveDue(PARKS, true);

    ledger.gaps().resolveDue(Numbering.OFF, true);

    assertThat(order("a")).containsExactly("a2", "a3");
  }

  @Test
  void aRunLongerThanOneWindowGoesOnWithNothingSkipped() {
    // So many batches healing together leave each a window of 64 numbers.
    List<Arrival> early = new ArrayList<>();
    List<Arrival> firsts = new ArrayList<>(List.of(numbered("a1", "a", 1)));
    for (int i = 0; i < 320; i++) {
      early.add(numbered(i + "-2", "b" + i, 2));
      firsts.add(numbered(i + "-1", "b" + i, 1));
    }
    store(SKIPS, early);
    send(SKIPS, LongStream.rangeClosed(2, 100).toArray());

    store(SKIPS, firsts);
    assertThat(order("a")).isEqualTo(upTo("a", 64));
    assertThat(
            store(SKIPS, List.of(numbered("twin", "a", 65), numbered("a101", "a", 101))).refused())
        .containsOnlyKeys("twin");

    assertThat(ledger.gaps().resolveDue(SKIPS, false)).isEmpty();
    assertThat(order("a")).isEqualTo(upTo("a", 101));
    assertThat(gap()).isNull();
  }

  @Test
  void aRedrivenMessageJoinsTheEndAndLeavesTheNumberingAlone() {
    Member member = join("a");
    send(PATIENT, 1, 2, 4);
    ledger.commands().bury("a1", "skipped");
    ledger.outcomes().dead(member, stored("a1"));
    Arrival again = numbered("a1", "a", 1);

    store(PATIENT, List.of(new Arrival(again.ids(), again.payload(), true, 1L)));
    send(PATIENT, 3);

    assertThat(ledger.backlog().read(List.of(new Backlog.Cursor("a", 2)), 10, 0))
        .extracting(StoredMessage::msgId)
        .containsExactly("a2", "a1", "a3", "a4");
  }

  @Test
  void aSkipThatRacesTheMissingMessageLosesAndReordersNothing() {
    Gaps elsewhere = node().open("orders", "claim", null).gaps();
    AtomicBoolean done = new AtomicBoolean();
    CompletableFuture<Void> watch =
        CompletableFuture.runAsync(
            () -> {
              while (!done.get()) {
                elsewhere.resolveDue(SKIPS, true);
              }
            });
    List<String> expected = new ArrayList<>(upTo("a", 60));
    try {
      for (long n = 1; n < 60; n += 2) {
        assertThat(send(SKIPS, n + 1).refused()).isEmpty();
        expected.removeAll(send(SKIPS, n).refused().keySet());
      }
    } finally {
      done.set(true);
      watch.join();
    }

    assertThat(order("a")).isEqualTo(expected);
    assertThat(ledger.reports().counts().waiting()).isEqualTo(expected.size());
  }

  @Test
  void anyShuffleWithDuplicatesInAnyGroupingGetsItsPositionsInOrder() {
    int round = 0;
    for (long seed : samples(Arbitraries.longs(), 20)) {
      Random random = new Random(seed);
      List<String> batches = List.of(round + "x", round + "y");
      round++;
      int last = 1 + random.nextInt(20);
      List<Arrival> sent = new ArrayList<>();
      for (String batch : batches) {
        for (long n = 1; n <= last; n++) {
          sent.addAll(Collections.nCopies(1 + random.nextInt(2), numbered(batch + n, batch, n)));
        }
      }
      Collections.shuffle(sent, random);

      List<StoredMessage> announced = storeInGroups(sent, random);

      for (String batch : batches) {
        assertThat(order(batch)).as("seed %d", seed).isEqualTo(upTo(batch, last));
        assertThat(announced.stream().filter(stored -> stored.batch().equals(batch)))
            .extracting(StoredMessage::msgId)
            .as("seed %d", seed)
            .isEqualTo(upTo(batch, last));
      }
    }
    assertThat(server.number("SELECT count(*) FROM baton_gap")).isZero();
  }

  /** A second copy is dropped if the ledger knows its id, or else is sent under a new one. */
  private List<StoredMessage> storeInGroups(List<Arrival> sent, Random random) {
    List<StoredMessage> announced = new ArrayList<>();
    Set<String> seen = new HashSet<>();
    for (int from = 0, to; from < sent.size(); from = to) {
      to = Math.min(sent.size(), from + 1 + random.nextInt(12));
      List<Arrival> group = new ArrayList<>();
      Set<String> twins = new HashSet<>();
      for (Arrival arrival : sent.subList(from, to)) {
        String msgId = arrival.ids().msgId();
        if (seen.add(msgId)) {
          group.add(arrival);
        } else if (random.nextBoolean() || ledger.arrivals().known(List.of(msgId)).isEmpty()) {
          group.add(numbered("twin" + msgId, arrival.ids().batchNo(), arrival.number()));
          twins.add("twin" + msgId);
        }
      }
      Result result = store(PATIENT, group);
      assertThat(result.refused().keySet()).isEqualTo(twins);
      announced.addAll(result.stored());
    }
    return announced;
  }
}
