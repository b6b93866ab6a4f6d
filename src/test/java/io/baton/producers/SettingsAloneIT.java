package io.baton.producers;

import io.baton.rig.Rig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * Producers that will not change for Baton, and the settings that fit it to them. One node with the
 * built-in templates serves all checks, since a start is slow.
 */
@Tag("all")
class SettingsAloneIT {
  @RegisterExtension final Rig rig = new Rig();

  @TestFactory
  Stream<DynamicTest> oneNode() throws IOException {
    Path routes = rig.scope().folder("routes");
    Files.copy(Path.of("routes/examples/hooks.yaml"), routes.resolve("hooks.yaml"));
    Files.copy(Path.of("src/test/resources/producers/steps.yaml"), routes.resolve("steps.yaml"));
    Stage stage = new Stage(rig, rig.nodes().set("baton.routes", routes));

    KeyChecks.addTo(stage);
    XmlChecks.addTo(stage);
    OriginChecks.addTo(stage);
    EnvelopeChecks.addTo(stage);
    SplitChecks.addTo(stage);
    FilterChecks.addTo(stage);
    TimeChecks.addTo(stage);
    HookChecks.addTo(stage);
    return stage.run(stage.plan().start("solo"));
  }
}
