package io.baton.boot;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.demo.Database;
import io.baton.demo.Sent;
import io.baton.rig.Rig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A listener on the standalone node's loader.path. */
@Tag("all")
@Tag("long")
class NodeListenerIT {
  private static final String SOURCE =
      """
      package com.example;

      public record Steps(org.springframework.jdbc.core.JdbcTemplate jdbc) {
        record Event(int step) {}

        @io.baton.api.BatonListener("%s")
        void on(Event event) {
          jdbc.update("INSERT INTO seen (step) VALUES (?)", event.step());
        }
      }
      """;

  @RegisterExtension final Rig rig = new Rig();

  @Test
  void isItsTopicsHandler() throws IOException {
    Path beans = rig.scope().folder("beans");
    Path source = Files.writeString(beans.resolve("Steps.java"), SOURCE.formatted(rig.topic()));
    String[] arguments = {"-proc:none", "-d", beans.toString(), source.toString()};
    assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, arguments)).isZero();
    Database ledger = rig.postgres();
    ledger.execute("CREATE TABLE seen (place serial, step integer)");
    rig.nodes()
        .asShipped()
        .jvmOption("-XX:TieredStopAtLevel=1")
        .jvmOption("-Dloader.path=" + beans)
        .set("spring.main.sources", "com.example.Steps")
        .ledger(ledger)
        .topic("transactional", true)
        .start("a");

    rig.producer().publish(Sent.withDuplicates(Sent.orders(1, 1, 5), 2));

    Rig.await("five rows in order")
        .until(() -> ledger.number("SELECT count(*) FROM seen WHERE step = place") == 5);
  }
}
