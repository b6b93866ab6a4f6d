package io.baton.ledger;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.baton.lane.FakeTenure;
import io.baton.lane.TenureEnded;
import io.baton.lane.TenureRetryPolicy;
import io.baton.ledger.model.Fenced;
import io.baton.ledger.model.Member;
import io.baton.rig.CoreFixture;
import io.baton.support.Outage;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.dao.DataIntegrityViolationException;
import org.springframework.dao.RecoverableDataAccessException;

class LedgerRetryTest extends CoreFixture {
  private final Outage outage = ledger.outage();
  private final FakeTenure tenure = new FakeTenure(new Member(1, "self", "10.0.0.1"));
  private final LedgerRetry forTenure = new LedgerRetry(ledger, new TenureRetryPolicy(tenure));

  /** The outage's cause at each wait. */
  private final List<String> waits = new ArrayList<>();

  private final LedgerRetry patient =
      new LedgerRetry(ledger, failingFor -> waits.add(outage.cause().orElseThrow()));

  private static String raise(RuntimeException error) {
    throw error;
  }

  private static String away() {
    throw new RecoverableDataAccessException("no connection");
  }

  @Test
  void repeatsACallAndReportsAnOutageUntilItSucceeds() throws InterruptedException {
    assertThat(patient.call(() -> waits.size() < 3 ? away() : "answer")).isEqualTo("answer");
    assertThat(waits).hasSize(3).allMatch(cause -> cause.contains("no connection"));
    assertThat(outage.cause()).isEmpty();
  }

  @Test
  void aRefusalIsAProblemInTheDatabasesWordsAndNoOutage() throws InterruptedException {
    var refusal =
        new DataIntegrityViolationException(
            "insert",
            new SQLException(
                "violates \"no_sevens\"\n  Detail: Failing row contains (secret)", "23514"));
    List<Boolean> outages = new ArrayList<>();
    new LedgerRetry(
            ledger,
            failingFor -> {
              outages.add(outage.cause().isPresent());
              waits.add(ledger.problems().whyNotReady().orElseThrow());
            })
        .call(() -> waits.isEmpty() ? raise(refusal) : "answer");

    assertThat(outages).containsExactly(false);
    assertThat(waits).containsExactly("The database refuses Baton's work: violates \"no_sevens\"");
  }

  @Test
  void repeatsNeitherAMistakeNorAFencedWrite() {
    for (RuntimeException error : List.of(new IllegalStateException(), Fenced.expelled())) {
      assertThatThrownBy(() -> patient.call(() -> waits.isEmpty() ? raise(error) : "repeated"))
          .isSameAs(error);
    }
  }

  @Test
  void givesUpWithTheTenureAndLeavesNoOutageBehind() {
    tenure.end();
    assertThatThrownBy(() -> forTenure.call(LedgerRetryTest::away)).isInstanceOf(TenureEnded.class);
    assertThat(outage.cause()).isEmpty();
  }

  @Test
  void aFencedWriteEndsTheTenure() {
    assertThatThrownBy(() -> forTenure.call(() -> raise(Fenced.expelled())))
        .isInstanceOf(TenureEnded.class);
    assertThat(tenure.hasEnded()).isTrue();
  }
}
