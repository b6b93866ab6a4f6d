package io.baton.recipes;

import io.debezium.engine.ChangeEvent;
import io.debezium.engine.DebeziumEngine;
import io.debezium.engine.format.Json;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;

/**
 * Runs Debezium's engine on each replication slot in turn, and writes a file for each. A line holds
 * the exchange and the body that Debezium Server would publish, with a space between them.
 */
public final class DebeziumReader {
  private DebeziumReader() {}

  public static void main(String[] args) throws Exception {
    int count = Integer.parseInt(System.getenv("RECORDS"));
    for (String slot : System.getenv("SLOTS").split(",")) {
      Files.write(Path.of(System.getenv("OUTPUT"), slot), read(slot, count));
    }
    System.exit(0);
  }

  private static List<String> read(String slot, int count) throws Exception {
    List<String> lines = new CopyOnWriteArrayList<>();
    CompletableFuture<Void> complete = new CompletableFuture<>();
    try (DebeziumEngine<ChangeEvent<String, String>> engine =
        DebeziumEngine.create(Json.class)
            .using(settings(slot))
            .using(
                (success, message, error) ->
                    complete.completeExceptionally(new IllegalStateException(message, error)))
            .notifying(
                change -> {
                  String body = Objects.requireNonNullElse(change.value(), "default");
                  lines.add(change.destination() + " " + body);
                  if (lines.size() == count) {
                    complete.complete(null);
                  }
                })
            .build()) {
      Thread thread = new Thread(engine);
      thread.setDaemon(true);
      thread.start();
      complete.get(2, TimeUnit.MINUTES);
    }
    return lines;
  }

  private static Properties settings(String slot) {
    URI database = URI.create(System.getenv("DATABASE_URL").substring("jdbc:".length()));
    Properties settings = new Properties();
    settings.put("name", slot);
    settings.put("connector.class", "io.debezium.connector.postgresql.PostgresConnector");
    settings.put("offset.storage", "org.apache.kafka.connect.storage.MemoryOffsetBackingStore");
    settings.put("database.hostname", database.getHost());
    settings.put("database.port", Integer.toString(database.getPort()));
    settings.put("database.dbname", database.getPath().substring(1));
    settings.put("database.user", System.getenv("DATABASE_USER"));
    settings.put("database.password", System.getenv("DATABASE_PASSWORD"));
    settings.put("topic.prefix", "shop");
    settings.put("plugin.name", "pgoutput");
    settings.put("slot.name", slot);
    settings.put("snapshot.mode", "no_data");
    settings.put("poll.interval.ms", "50");
    return settings;
  }
}
