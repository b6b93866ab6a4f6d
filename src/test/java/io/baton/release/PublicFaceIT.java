package io.baton.release;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.rig.Rig;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * Today's build may add to the release's public face, but takes nothing away. This test reads the
 * lists that {@link RecordPublicFace} wrote, and so needs no build of the release.
 */
class PublicFaceIT {
  @RegisterExtension final Rig rig = new Rig();

  @Test
  void todayHasEveryNameOfTheRelease() throws Exception {
    List<String> missing = new ArrayList<>();
    for (var today : PublicFace.of(new Showcase(rig, rig.nodes())).entrySet()) {
      List<String> released = Files.readAllLines(PublicFace.LISTS.resolve(today.getKey()));
      assertThat(released).as(today.getKey()).isNotEmpty();
      released.stream()
          .filter(entry -> !today.getValue().contains(entry))
          .forEach(entry -> missing.add(today.getKey() + ": " + entry));
    }
    assertThat(missing)
        .withFailMessage(
            "Users of release %s rely on these, and today's build lacks them:%n%s",
            Release.VERSION, String.join("\n", missing))
        .isEmpty();
  }
}
