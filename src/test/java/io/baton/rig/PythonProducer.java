package io.baton.rig;

import io.baton.demo.Child;
import io.baton.demo.Environment;
import io.baton.demo.Sent;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A producer in another language: {@code producer.py}, on pika. */
public final class PythonProducer {
  private static final Path SCRIPT = Path.of("src", "test", "resources", "producer.py");

  private PythonProducer() {}

  /** Publishes to the test's topic, and returns once the broker has confirmed them all. */
  public static void publish(Rig rig, List<Sent> messages) {
    Path input = rig.scope().folder("python").resolve("messages.tsv");
    try {
      Files.write(
          input,
          messages.stream().map(m -> String.join("\t", m.msgId(), m.batchNo(), m.body())).toList());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    ProcessBuilder command =
        new ProcessBuilder(Environment.require("RIG_PYTHON"), SCRIPT.toString(), rig.topic())
            .redirectInput(input.toFile());
    command.environment().put("AMQP_URL", rig.broker().url());
    Child python =
        rig.scope().open(() -> new Child("Python", command, rig.logs().resolve("python.log")));
    if (python.awaitExit() != 0) {
      throw new AssertionError("The Python producer failed.\n" + python.tail());
    }
  }
}
