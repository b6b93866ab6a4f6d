package io.baton.ledger;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.ledger.Arrivals.Arrival;
import io.baton.ledger.model.IntakeCounts;
import io.baton.ledger.model.Member;
import io.baton.ledger.model.MessageState;
import io.baton.ledger.model.Numbering;
import io.baton.ledger.model.StoredMessage;
import io.baton.message.Ids;
import io.baton.rig.Rig;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What any database's ledger forgets, and what it must not. */
abstract class RetentionContract extends ResequencingContract {
  /** Everything that has finished is past it, however the database rounds its clock. */
  private static final Duration OVER = Duration.ofSeconds(-1);

  private void purge() {
    Rig.await("the last step")
        .pollDelay(Duration.ZERO)
        .until(() -> !ledger.retention().purgeStep(OVER));
  }

  private long rows(String table) {
    return server.number("SELECT count(*) FROM " + table);
  }

  private List<String> known(String... ids) {
    return ledger.arrivals().known(List.of(ids)).stream()
        .map(Arrivals.Known::msgId)
        .sorted()
        .toList();
  }

  @Test
  void onlyWhatHasFinishedLongEnoughAgoIsPurged() {
    Member member = join("a");
    store(arrival("1", "a"), arrival("2", "a"), arrival("3", "b"), arrival("4", null));
    handled(member, "1", "3", "4");

    ledger.retention().purgeStep(Duration.ofHours(1));
    assertThat(known("1", "2", "3", "4")).hasSize(4);
    purge();

    assertThat(known("1", "2", "3", "4")).containsExactly("2");
    assertThat(ledger.reports().counts())
        .isEqualTo(new Reports.Counts(1, 3, 0, 0, IntakeCounts.NONE));
    assertThat(store(arrival("1", "a"), arrival("3", "b")))
        .extracting(StoredMessage::position)
        .containsExactly(3L, 1L);
  }

  @Test
  void purgingGoesInStepsAndLeavesNothing() {
    Member gone = join("gone");
    for (int group = 0; group < 4; group++) {
      String[] ids =
          IntStream.range(700 * group, 700 * group + 700)
              .mapToObj(i -> "m" + i)
              .toArray(String[]::new);
      List<StoredMessage> stored =
          store(Stream.of(ids).map(id -> arrival(id, id)).toArray(Arrival[]::new));
      claim(gone, ids);
      ledger.outcomes().handled(gone, stored, List.of());
    }
    ledger.roster().leave(gone);

    assertThat(ledger.retention().purgeStep(OVER)).isTrue();
    assertThat(rows("baton_message")).isEqualTo(1400);
    purge();

    assertThat(
            Stream.of("message", "finish", "batch", "claim").map(table -> rows("baton_" + table)))
        .containsOnly(0L);
  }

  @Test
  void aBatchKeepsItsPositionsWhileItHasALane() {
    Member member = join("a");
    store(arrival("1", "a"));
    claim(member, "a");
    handled(member, "1");

    purge();
    assertThat(store(arrival("2", "a")).get(0).position()).isEqualTo(2);
    handled(member, "2");
    purge();
    long epoch = ledger.reports().batches(List.of("a")).get(0).owner().epoch();
    ledger.claims().release(member, List.of("a"), false);
    purge();

    assertThat(known("1", "2")).isEmpty();
    assertThat(store(arrival("3", "a")).get(0).position()).isOne();
    assertThat(claim(member, "a").get(0).epoch()).isGreaterThan(epoch);
  }

  @Test
  void aRedrivenMessageOutlivesThePurgeOfItsDeath() {
    Member member = join("a");
    store(arrival("1", null));
    ledger.commands().bury("1", "skipped");
    ledger.outcomes().dead(member, stored("1"));
    Arrival again = arrival("1", null);
    store(new Arrival(again.ids(), again.payload(), true, null));

    purge();

    assertThat(rows("baton_finish")).isZero();
    assertThat(ledger.reports().message("1").orElseThrow().state()).isEqualTo(MessageState.WAITING);
  }

  @Test
  void aBatchWithEarlyMessagesKeepsItsNumbers() {
    Numbering patient = new Numbering(1, Duration.ofHours(1), false);
    Function<Long, Arrival> numbered =
        n -> new Arrival(new Ids("m" + n, "a"), arrival("", "").payload(), false, n);
    store(patient, List.of(numbered.apply(1L), numbered.apply(3L)));
    handled(join("a"), "m1");

    purge();

    assertThat(store(patient, List.of(numbered.apply(2L))).stored())
        .extracting(StoredMessage::position)
        .containsExactly(2L, 3L);
  }
}
