package io.baton.bench;

import io.baton.bench.Results.Case;
import io.baton.demo.Child;
import io.baton.release.Release;
import io.baton.rig.Node;
import io.baton.rig.NodePlan;
import io.baton.rig.Rig;
import java.nio.file.Files;
import java.nio.file.Path;

/** From a node's launch to its readiness, with one HTTP topic whose ledger and queues exist. */
record StartTime(Rig rig, Results results) {
  void measure() throws Exception {
    Path folder = rig.scope().folder("image");
    Files.copy(Rig.JAR, folder.resolve("baton.jar"));
    Child.run(new ProcessBuilder("deploy/unpack.sh", folder.toString()));
    NodePlan unpacked =
        plan(folder.resolve("unpacked/baton.jar"))
            .jvmOption("-XX:SharedArchiveFile=" + folder.resolve("unpacked/classes.jsa"));
    results.interleave(
        start("Start in s, the release", plan(Release.packedJar())),
        start("Start in s, the jar", plan(Rig.JAR)),
        start("Start in s, unpacked", unpacked));
    double release = results.median("Start in s, the release");
    results.ratio(
        "The jar's start / the release's",
        results.median("Start in s, the jar") / release,
        "at most 0.67");
    results.ratio(
        "The unpacked start / the release's",
        results.median("Start in s, unpacked") / release,
        "at most 0.5");
  }

  private NodePlan plan(Path jar) {
    NodePlan plan = rig.nodes().asShipped().jar(jar).ledger(rig.postgres());
    BatonDrainer.topic(rig, plan, "handler", rig.recorder().url());
    return plan;
  }

  private Case start(String name, NodePlan plan) {
    plan.start("a").stop();
    return new Case(
        name,
        () -> {
          long launched = System.nanoTime();
          Node node = plan.start("a");
          double seconds = (System.nanoTime() - launched) / 1e9;
          node.stop();
          return seconds;
        });
  }
}
