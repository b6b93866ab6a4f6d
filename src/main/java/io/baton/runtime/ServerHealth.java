package io.baton.runtime;

import io.baton.broker.Broker;
import io.baton.ledger.Database;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** What is wrong with the servers that all topics share. */
public record ServerHealth(Broker broker, Database database) {
  List<String> problems() {
    return Stream.of(
            broker.outage().cause().map(cause -> "The broker is unavailable: " + cause),
            broker.alarm(),
            database.outage().cause().map(cause -> "The database is unavailable: " + cause))
        .flatMap(Optional::stream)
        .toList();
  }
}
