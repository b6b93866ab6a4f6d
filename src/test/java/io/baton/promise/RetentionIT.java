package io.baton.promise;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.demo.Sent;
import io.baton.rig.Node;
import io.baton.rig.Rig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A running node purges, and the default H2 file uses the space again. */
@Tag("all")
@Tag("long")
class RetentionIT {
  private static final int ROUND = 2000;
  private static final int ROUNDS = 12;

  @RegisterExtension final Rig rig = new Rig();

  @Test
  void theFileIsReusedAndAPurgedIdIsNewAgain() throws IOException {
    Node node =
        rig.nodes().topic("handler", "log:empty?level=OFF").set("baton.retention", "1s").start("a");
    Api api = new Api(node, rig.topic());
    Path file = rig.folder("a").resolve("data/baton.mv.db");
    Random random = new Random(1);
    List<Long> sizes = new ArrayList<>();

    for (int round = 0; round < ROUNDS; round++) {
      String prefix = round + "-";
      byte[] noise = new byte[750];
      rig.producer()
          .publish(
              IntStream.range(0, ROUND)
                  .mapToObj(
                      i -> {
                        random.nextBytes(noise);
                        return new Sent(
                            prefix + i,
                            prefix + i % 100,
                            Base64.getEncoder().encodeToString(noise));
                      })
                  .toList());
      api.awaitCount("handled", (round + 1L) * ROUND);
      Rig.await("the round purged")
          .until(() -> api.get("/batch?batchNo=" + prefix + "99").statusCode() == 404);
      sizes.add(Files.size(file));
    }

    assertThat(Collections.min(sizes.subList(ROUNDS - 3, ROUNDS)))
        .as("well below the bodies that went through it")
        .isLessThan(ROUNDS * ROUND * 700L);
    assertThat(api.get("/message?msgID=0-0").statusCode()).isEqualTo(404);
    rig.producer().publish(new Sent("0-0", "0-0", "{}"));
    api.awaitCount("handled", (long) ROUNDS * ROUND + 1);
    assertThat(api.count("duplicates")).isZero();
  }
}
