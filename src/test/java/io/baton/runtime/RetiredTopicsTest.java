package io.baton.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.config.Settings;
import io.baton.ledger.Backlog;
import io.baton.ledger.model.Member;
import io.baton.ledger.model.MessageState;
import io.baton.rig.CoreFixture;
import io.baton.rig.Eventually;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.MapConfigurationPropertySource;

class RetiredTopicsTest extends CoreFixture {
  private final String name = "orders@" + UUID.randomUUID();

  private void purge(String retention) {
    Map<String, String> values =
        Map.of(
            "baton.retired", "unknown," + name, "baton.retention", retention, "baton.lease", "1ms");
    Settings settings =
        new Binder(new MapConfigurationPropertySource(values))
            .bindOrCreate("baton", Settings.class);
    new RetiredTopics(settings, DATABASE).run();
  }

  @Test
  void purgesWhatIsFinishedAndPastTheRetentionAndNothingThatWaits() {
    ledger = DATABASE.open(name, "claim", null);
    Member crashed = join("crashed");
    store("a1", "b1");
    claim(crashed, "a");
    ledger
        .outcomes()
        .handled(
            crashed, ledger.backlog().read(List.of(new Backlog.Cursor("a", 1)), 1, 0), List.of());

    purge("1h");
    assertThat(ledger.reports().message("a1")).isPresent();
    assertThat(ledger.roster().leases()).hasSize(1);

    ledger.roster().leave(crashed);
    purge("1h");
    assertThat(ledger.reports().message("a1")).as("kept by the retention alone").isPresent();
    join("crashed too");

    Eventually.await()
        .until(
            () -> {
              purge("1ms");
              return ledger.reports().message("a1").isEmpty();
            });
    assertThat(row("b1").state()).isEqualTo(MessageState.WAITING);
    assertThat(DATABASE.names()).doesNotContain("unknown");
  }
}
