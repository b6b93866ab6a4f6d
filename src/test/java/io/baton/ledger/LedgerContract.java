package io.baton.ledger;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.baton.ledger.Arrivals.Arrival;
import io.baton.ledger.Arrivals.Term;
import io.baton.ledger.Claims.Claim;
import io.baton.ledger.model.FailureHistory;
import io.baton.ledger.model.Fenced;
import io.baton.ledger.model.IntakeCounts;
import io.baton.ledger.model.Member;
import io.baton.ledger.model.MessageState;
import io.baton.ledger.model.Numbering;
import io.baton.ledger.model.StoredMessage;
import io.baton.message.Ids;
import io.baton.support.Refusal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.flywaydb.core.Flyway;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;

/** What every database must do to hold the ledger. */
abstract class LedgerContract extends RepairsContract {
  private Roster.Lease lease(Member member) {
    return ledger.roster().roll().leases().stream()
        .filter(lease -> lease.member().equals(member))
        .findAny()
        .orElseThrow();
  }

  @Test
  void positionsRunOnFromGroupToGroup() {
    store(arrival("1", "a"), arrival("2", "b"), arrival("3", "a"), arrival("4", null));
    store(arrival("5", "a"));

    assertThat(ledger.backlog().read(List.of(new Backlog.Cursor("a", 2)), 10, 1000))
        .extracting(
            message -> message.position() + ":" + new String(message.payload().body(), UTF_8))
        .containsExactly("2:3", "3:5");
    assertThat(ledger.backlog().batches("", 2)).containsExactly("a", "b");
    assertThat(ledger.backlog().batches("b", 2)).containsExactly(new Ids("4", null).batch());
  }

  @Test
  void aLargePayloadIsLeftForLater() {
    store(arrival("x".repeat(200), "a"));

    StoredMessage read = ledger.backlog().read(List.of(new Backlog.Cursor("a", 1)), 1, 100).get(0);

    assertThat(read.payload()).isNull();
    assertThat(ledger.backlog().payloads(List.of(read)).get(read.msgId()).body()).hasSize(200);
  }

  @Test
  void keysCompareExactly() {
    List<String> keys =
        List.of(
            "ab",
            "AB",
            "e",
            "é",
            "e\u0301",
            "a",
            "a ",
            "42",
            "042",
            "'\"\\{,}\n%",
            "NULL",
            "😀".repeat(255),
            "~:a");
    store(keys.stream().map(key -> arrival(key, key)).toArray(Arrival[]::new));

    for (String key : keys) {
      assertThat(ledger.arrivals().known(List.of(key)))
          .extracting(Arrivals.Known::msgId)
          .containsExactly(key);
      assertThat(head(Ids.batchOf(key)).msgId()).isEqualTo(key);
    }
    assertThat(ledger.arrivals().known(List.of("Ab", "a  "))).isEmpty();
    assertThat(ledger.backlog().batches("", 100)).hasSameSizeAs(keys);
  }

  @Test
  void topicsShareNothing() {
    store(arrival("1", "a"));
    Ledger other = node().open("invoices", "claim", null);

    assertThat(other.arrivals().known(List.of("1"))).isEmpty();
    assertThat(other.id()).isNotEqualTo(ledger.id());
    assertThat(node().open("orders", "claim", null).id()).isEqualTo(ledger.id());
  }

  @Nested
  class AsReplica extends ReplicaContract {
    AsReplica() {
      super(LedgerContract.this);
    }
  }

  @Test
  void theStrategyChangesOnlyOnceNothingWaits() {
    store(arrival("1", "a"));
    Database node = node();

    for (String strategy : List.of("pinned", "lowest-ip")) {
      assertThatThrownBy(() -> node.open("orders", strategy, "a"))
          .isInstanceOf(Refusal.class)
          .hasMessageContaining("from the strategy claim")
          .hasMessageContaining("baton.topics.orders.strategy is now " + strategy);
    }
    assertThat(node.open("orders", "claim", null).reports().counts().waiting()).isOne();

    handled(join("a"), "1");
    assertThat(node.open("orders", "pinned", "a").reports().counts().waiting()).isZero();
  }

  @Test
  void aNewTermFencesTheOldStorer() {
    ledger.arrivals().beginTerm();

    assertThatThrownBy(() -> store(arrival("1", "a"))).isInstanceOf(Fenced.class);
    assertThat(ledger.arrivals().known(List.of("1"))).isEmpty();
  }

  @Test
  void aGroupRepeatedAfterALostAnswerIsStoredOnce() {
    Term before = term;
    store(arrival("1", "a"));

    assertThat(
            ledger
                .arrivals()
                .store(before, List.of(arrival("1", "a")), Numbering.OFF, IntakeCounts.NONE))
        .isEmpty();
    assertThat(store(arrival("2", "a")).get(0).position()).isEqualTo(2);
  }

  @Test
  void aBatchHasOneOwnerAndItsEpochRises() {
    Member first = join("first");
    Member second = join("second");
    store(arrival("1", "a"), arrival("2", "a"));

    long epoch = claim(first, "a", "nothing-waits-here").stream().mapToLong(Claim::epoch).sum();
    assertThat(claim(second, "a")).isEmpty();
    handled(first, "1");
    ledger.claims().release(second, List.of("a"), false);
    assertThat(claim(second, "a")).as("only the owner can release").isEmpty();
    ledger.claims().release(first, List.of("a"), true);

    Claim next = claim(second, "a").get(0);
    assertThat(next.epoch()).isGreaterThan(epoch);
    assertThat(next.head().position()).isEqualTo(2);
    assertThat(next.head().history()).isEqualTo(FailureHistory.NONE);
  }

  @Test
  void onlyAFreeBatchWithNothingWaitingIsReportedAsDrained() {
    Member member = join("a");
    store(arrival("1", "done"), arrival("2", "theirs"), arrival("3", "unwanted"));
    claim(join("b"), "theirs");
    handled(member, "1");

    assertThat(
            ledger
                .claims()
                .claim(
                    member,
                    List.of("done", "theirs", "unwanted"),
                    head -> false,
                    OptionalLong.empty())
                .drained())
        .containsExactly("done");
  }

  @Test
  void racingMembersNeverWinTheSameBatch() {
    String[] batches = IntStream.range(0, 200).mapToObj(i -> "b" + i).toArray(String[]::new);
    store(Stream.of(batches).map(batch -> arrival(batch, batch)).toArray(Arrival[]::new));
    List<Member> members = List.of(join("a"), join("b"), join("c"), join("d"));

    assertThat(together(4, i -> claim(members.get(i), batches)).stream().flatMap(List::stream))
        .extracting(claim -> claim.head().batch())
        .containsExactlyInAnyOrder(batches);
  }

  @Test
  void anExpelledMemberRecordsNothingAndLosesItsClaims() {
    Member dead = join("dead");
    Member heir = join("heir");
    store(arrival("1", "a"));
    claim(dead, "a");

    assertThat(ledger.roster().expelIfSilent(lease(dead))).isTrue();

    assertThatThrownBy(() -> handled(dead, "1")).isInstanceOf(Fenced.class);
    assertThatThrownBy(
            () -> failed(dead, stored("1"), FailureHistory.NONE, "late", Duration.ZERO, false))
        .isInstanceOf(Fenced.class);
    renew("dead");
    assertThat(ledger.roster().roll().has(dead.id())).isFalse();
    assertThatThrownBy(() -> claim(dead, "a")).isInstanceOf(Fenced.class);
    assertThat(claim(heir, "a").get(0).head().history().crashes()).isOne();
    assertThat(head("a").history().crashes()).isOne();
  }

  @Test
  void aRenewalSavesAMemberFromAnExpulsionDecidedBeforeIt() {
    Member slow = join("slow");
    Roster.Lease seen = lease(slow);
    renew("slow");

    assertThat(ledger.roster().expelIfSilent(seen)).isFalse();
    assertThat(ledger.roster().join("slow", "10.0.0.2", "twin")).isEmpty();
    assertThat(lease(slow).ageMillis()).isBetween(0L, 60_000L);
  }

  @Test
  void aFinishRepeatedAfterALostAnswerCountsOnce() {
    Member member = join("a");
    store(arrival("1", "a"), arrival("2", "b"));

    assertThat(handled(member, "1")).isOne();
    assertThat(handled(member, "1", "2")).isOne();
    ledger.roster().leave(member);

    assertThat(server.number("SELECT sum(handled) FROM baton_tally")).isEqualTo(2);
    assertThat(ledger.backlog().batches("", 10)).isEmpty();
    assertThat(ledger.arrivals().known(List.of("1")))
        .extracting(Arrivals.Known::state)
        .containsExactly(MessageState.HANDLED);
  }

  @Test
  void aFinishedMessageTellsItsNodeItsAttemptsAndItsLastError() {
    Member first = join("first");
    Member second = join("second");
    store(arrival("1", "a"), arrival("11", "b"), arrival("2", "c"));
    store(arrival("3", "d"));
    failed(first, stored("1"), new FailureHistory(2, 0, true, false), "no", Duration.ZERO, false);
    failed(
        first, stored("2"), new FailureHistory(4, 0, false, true), "never", Duration.ZERO, false);

    handled(second, "11", "3");
    ledger.outcomes().handled(first, List.of(stored("1")), List.of(stored("1")));
    ledger.outcomes().dead(first, stored("2"));

    assertThat(Stream.of("1", "11", "2", "3").map(id -> ledger.reports().message(id).orElseThrow()))
        .map(row -> row.state() + " " + row.nodeId() + " " + row.attempts() + " " + row.lastError())
        .containsExactly(
            "HANDLED first 3 no",
            "HANDLED second 1 null",
            "DEAD first 4 never",
            "HANDLED second 1 null");
    assertThat(ledger.reports().counts())
        .isEqualTo(new Reports.Counts(0, 3, 1, 0, IntakeCounts.NONE));
  }

  @Test
  void aFinishThatRacesAnOperatorsOrdersIsRecorded() {
    Member member = join("a");
    store(IntStream.range(0, 100).mapToObj(i -> arrival("m" + i, "a")).toArray(Arrival[]::new));
    for (int i = 0; i < 100; i++) {
      StoredMessage message = stored("m" + i);
      assertThat(
              together(
                  2,
                  who -> {
                    if (who == 0) {
                      ledger.commands().retryNow(message.msgId());
                      return 0;
                    }
                    return handled(member, message.msgId());
                  }))
          .containsExactly(0, 1);
    }
    assertThat(ledger.backlog().batches("", 10)).isEmpty();
  }

  @Test
  void aPausedTopicGrantsNoClaim() {
    Member member = join("a");
    store(arrival("1", "a"));
    ledger.commands().keep(new OperatorCommands.Pause(true, 1));
    assertThat(claim(member, "a")).isEmpty();
    assertThat(node().open("orders", "claim", null).roster().roll().paused()).isTrue();
    ledger.commands().keep(new OperatorCommands.Pause(false, 2));
    assertThat(claim(member, "a")).hasSize(1);
    assertThat(ledger.reports().claims()).containsExactly(Map.entry(member.id(), 1L));
    assertThat(ledger.reports().ownedBatches("a", "", 10)).containsExactly("a");
  }

  @Test
  void manyParkedBatchesAreCountedThroughChangesOfOwner() {
    Member first = join("first");
    Member second = join("second");
    List<StoredMessage> heads =
        store(
            IntStream.range(0, 230).mapToObj(i -> arrival("m" + i, null)).toArray(Arrival[]::new));
    FailureHistory parked = new FailureHistory(5, 0, true, false);
    heads.forEach(head -> failed(first, head, parked, "no", Duration.ZERO, false));
    ledger.roster().leave(first);
    failed(second, heads.get(0), parked.toBury(), "again", Duration.ZERO, false);
    assertThat(ledger.reports().counts().parked()).isEqualTo(230);
    assertThat(ledger.timeline().oldestAge())
        .isBetween(Duration.ofMillis(1), Duration.ofMinutes(2));

    ledger.outcomes().dead(second, heads.get(0));
    ledger.outcomes().handled(second, heads.subList(1, 10), heads.subList(1, 10));

    assertThat(ledger.reports().counts().parked()).isEqualTo(220);
  }

  @Test
  void aFailureIsKeptWithTheHead() {
    Member member = join("a");
    store(arrival("1", "a"));
    FailureHistory history = new FailureHistory(5, 0, true, false);

    failed(member, stored("1"), history, "HTTP 500 订单", Duration.ofHours(1), true);

    assertThat(head("a").history()).isEqualTo(history);
    assertThat(head("a").avoid()).isEqualTo(member.id());
    assertThat(head("a").dueInMillis()).isBetween(3_000_000L, 3_600_000L);
    assertThat(ledger.backlog().lastError(stored("1"))).hasValue("HTTP 500 订单");
  }

  @Test
  void aRedrivenMessageJoinsTheEndOfItsBatchAndOutlivesALateBurial() {
    Member member = join("a");
    store(arrival("1", "a"), arrival("2", "a"));
    failed(member, stored("1"), new FailureHistory(1, 0, false, true), "no", Duration.ZERO, false);
    StoredMessage first = stored("1");
    ledger.outcomes().dead(member, first);
    Arrival again = arrival("1", "a");

    assertThat(store(new Arrival(again.ids(), again.payload(), true, null)).get(0).position())
        .isEqualTo(3);
    ledger.outcomes().dead(member, first);

    assertThat(ledger.arrivals().known(List.of("1")))
        .extracting(Arrivals.Known::state)
        .containsExactly(MessageState.WAITING);
  }

  @Test
  void nodesMigrateTogetherBesideTheUsersTablesAndHistory() {
    server = create();
    server.execute("CREATE TABLE orders (id integer)");
    server.execute("INSERT INTO orders VALUES (7)");
    Flyway users =
        Flyway.configure()
            .dataSource(server.url(), server.user(), server.password())
            .locations("classpath:none")
            .baselineVersion("41")
            .load();
    users.baseline();

    assertThat(together(4, i -> node().open("orders", "claim", null).id()))
        .hasSize(4)
        .containsOnly(node().open("orders", "claim", null).id());
    assertThat(server.number("SELECT id FROM orders")).isEqualTo(7);
    assertThat(users.info().current().getVersion().getVersion()).isEqualTo("41");
  }

  private static <T> List<T> together(int count, IntFunction<T> task) {
    CyclicBarrier start = new CyclicBarrier(count);
    ExecutorService threads = Executors.newFixedThreadPool(count);
    try {
      List<Future<T>> futures = new ArrayList<>();
      for (int i = 0; i < count; i++) {
        int index = i;
        futures.add(
            threads.submit(
                () -> {
                  start.await();
                  return task.apply(index);
                }));
      }
      List<T> results = new ArrayList<>();
      for (Future<T> future : futures) {
        results.add(future.get(1, TimeUnit.MINUTES));
      }
      return results;
    } catch (InterruptedException | ExecutionException | TimeoutException e) {
      throw new AssertionError(e);
    } finally {
      threads.shutdownNow();
    }
  }

  @Test
  void anOperatorSeesAndFreesAParkedBatch() {
    Member member = join("a");
    store(arrival("1", "a"), arrival("2", "a"), arrival("3", "b"), arrival("4", null));
    long epoch = claim(member, "a").get(0).epoch();
    handled(member, "3");
    failed(
        member,
        stored("1"),
        new FailureHistory(5, 0, true, false),
        "no",
        Duration.ofHours(1),
        false);

    assertThat(ledger.reports().counts())
        .isEqualTo(new Reports.Counts(3, 1, 0, 1, IntakeCounts.NONE));
    assertThat(ledger.reports().parkedBatches("", 10)).containsExactly("a");
    List<Reports.Batch> batches = ledger.reports().batches(List.of("a", "unknown", "b"));
    assertThat(batches).extracting(Reports.Batch::backlog).containsExactly(2L, 0L);
    assertThat(batches.get(0).owner()).isEqualTo(new Reports.Owner("a", "10.0.0.1", epoch));
    assertThat(batches.get(0).head().lastError()).isEqualTo("no");
    assertThat(ledger.reports().message("3").orElseThrow().nodeIp()).isEqualTo("10.0.0.1");

    ledger.commands().retryNow("1");
    assertThat(head("a").dueInMillis()).isNegative();
    ledger.commands().bury("1", "skipped");
    failed(
        member, stored("1"), new FailureHistory(6, 0, true, false), "again", Duration.ZERO, false);
    assertThat(head("a").history().bury()).as("an order given during a call stands").isTrue();
    assertThat(ledger.backlog().lastError(stored("1"))).hasValue("skipped");
    assertThat(ledger.roster().roll().nudges()).isEqualTo(2);
  }
}
