package io.baton.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.demo.Database;
import io.baton.rig.Jmx;
import io.baton.rig.Node;
import io.baton.rig.NodePlan;
import io.baton.rig.Rig;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The shape of the hot path, by a count that PostgreSQL keeps and that needs no stopwatch. */
class GroupCommitIT {
  private static final int MESSAGES = 30_000;

  @RegisterExtension final Rig rig = new Rig();

  @Test
  void drainingABacklogTakesUnderOneCommitForTenMessages() {
    Database ledger = rig.postgres();
    NodePlan plan = rig.nodes().ledger(ledger).topic("handler", BatonDrainer.EMPTY_HANDLER);
    plan.start("declares").stop();
    rig.producer().publish(new Backlog().next(MESSAGES));
    long before = commits(ledger);

    Node node = plan.start("drains");
    try (Jmx jmx = node.jmx()) {
      String delivery = "baton." + rig.topic() + ".delivery";
      Rig.await("the backlog handled")
          .until(() -> jmx.route(delivery, "ExchangesCompleted") == MESSAGES);
    }
    node.stop();

    // This counts against the node its start, its stop, its lease and every read as well.
    double perMessage = (double) (commits(ledger) - before) / MESSAGES;
    System.out.printf("Commits a message: %.3f%n", perMessage);
    assertThat(perMessage).isPositive().isLessThan(0.1);
  }

  private static long commits(Database ledger) {
    // A session reports its counts late, at the latest when it ends.
    String others =
        "SELECT count(*) FROM pg_stat_activity"
            + " WHERE datname = current_database() AND pid <> pg_backend_pid()";
    Rig.await("the node's sessions ended").until(() -> ledger.number(others) == 0);
    return ledger.number(
        "SELECT xact_commit FROM pg_stat_database WHERE datname = current_database()");
  }
}
