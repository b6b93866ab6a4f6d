package io.baton.boot;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.demo.Child;
import io.baton.demo.Database;
import io.baton.demo.Producer;
import io.baton.demo.Sent;
import io.baton.rig.Rig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The sample service, built with its own tests as a user would build it. */
@Tag("all")
@Tag("long")
class SampleIT {
  private static final int ORDERS = 60;
  private static final int KILLS = Integer.getInteger("sample.kills", 3);

  @RegisterExtension final Rig rig = new Rig();

  private final Map<String, String> settings = new HashMap<>();
  private final UserProject sample = UserProject.build("src/sample", "package");
  private Database database;
  private Producer producer;
  private int instances;
  private int steps;

  @Test
  void threeInstancesWriteEachRowOnceAndInOrderThroughKills() throws IOException {
    settings.putAll(rig.privateBroker().settings()); // Its topic has a common name.
    database = rig.postgres();
    settings.putAll(database.settings());
    settings.put("baton.lease", "3s");
    producer = rig.newProducer("orders");
    database.execute(Files.readString(Path.of("src/sample/src/main/resources/schema.sql")));
    Deque<Child> running = new ArrayDeque<>(List.of(start(), start(), start()));
    running.forEach(one -> one.await("a member", () -> one.log().contains("Joined as")));
    running.forEach(this::publishUntilItWorks);

    for (int left = KILLS; left > 0; left--) {
      Child victim = running.removeFirst();
      publishUntilItWorks(victim);
      publish(10);
      long before = rowsOf(victim);
      victim.await("at work", () -> rowsOf(victim) > before || rows("true") >= ORDERS * steps);
      victim.kill();
      if (running.size() < left) { // Otherwise none would outlive the last kill.
        running.add(start());
      }
    }

    Rig.await("all handled").until(() -> rows("true") >= (long) ORDERS * steps);
    running.forEach(Child::stop);
    assertThat(rows("true")).isEqualTo((long) ORDERS * steps);
    assertThat(
            database.number(
                """
                SELECT count(*) FROM (
                  SELECT step, row_number() OVER (PARTITION BY order_no ORDER BY id) AS place
                  FROM order_step) steps
                WHERE step <> place
                """))
        .as("rows out of place")
        .isZero();
    running.forEach(one -> assertThat(one.log()).doesNotContain(" ERROR ", "\tat "));
  }

  private Child start() {
    return sample.run(rig, "instance-" + ++instances, settings, "-jar", "target/orders.jar");
  }

  private void publishUntilItWorks(Child instance) {
    instance.await("a member", () -> instance.log().contains("Joined as"));
    long before = rowsOf(instance);
    instance.await(
        "at work",
        () -> {
          publish(1);
          return rowsOf(instance) > before;
        });
  }

  private void publish(int more) {
    producer.publish(Sent.withDuplicates(Sent.orders(ORDERS, steps + 1, steps + more), 7));
    steps += more;
  }

  private long rowsOf(Child instance) {
    return rows("written_by = " + instance.pid());
  }

  private long rows(String condition) {
    return database.number("SELECT count(*) FROM order_step WHERE " + condition);
  }
}
