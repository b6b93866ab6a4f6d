package io.baton.recipes;

import io.baton.demo.Child;
import io.baton.demo.NodeProcess;
import io.baton.rig.Rig;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** A JVM for a client that pom.xml keeps off the tests' class path. */
record ProducerProcess(Child child) {
  /** The class is given by its simple name, since this JVM could not load it. */
  static ProducerProcess start(Rig rig, String mainClass, Map<String, String> environment)
      throws IOException {
    String classPath =
        Path.of("target", "test-classes").toAbsolutePath()
            + File.pathSeparator
            + Files.readString(Path.of("target", "producers.classpath")).strip();
    ProcessBuilder command = new ProcessBuilder(NodeProcess.JAVA);
    command.command().addAll(NodeProcess.QUICK_START);
    command.command().add(ProducerProcess.class.getPackageName() + "." + mainClass);
    command.directory(rig.scope().folder("producer").toFile());
    // Settings in the user's shell could point the producer at other servers.
    command.environment().keySet().removeIf(name -> name.startsWith("SPRING_"));
    command.environment().putAll(environment);
    command.environment().put("CLASSPATH", classPath);
    Path log = rig.logs().resolve(mainClass + ".log");
    return new ProducerProcess(rig.scope().open(() -> new Child(mainClass, command, log)));
  }

  void awaitSuccess() {
    if (child.awaitExit() != 0) {
      throw new AssertionError("The producer failed.\n" + child.tail());
    }
  }
}
