package io.baton.fault;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.demo.Broker;
import io.baton.demo.Sent;
import io.baton.demo.Verdict;
import io.baton.rig.Node;
import io.baton.rig.NodePlan;
import io.baton.rig.Rig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A queue that is declared while a member is cut off delivers nothing through that member. */
@Tag("all")
@Tag("long")
class PartitionIT {
  @RegisterExtension final Rig rig = new Rig();

  @Test
  void aNodeReplacesTheQueuesThatItDeclaredInAPartition() throws IOException {
    List<Broker> members = rig.privateCluster();
    NodePlan plan = rig.nodes().ledger(rig.postgres()).handler(rig.recorder());
    plan.start("a").stop(); // The topic's own queues are whole.
    NodePlan onMajority = plan.copy();
    onMajority.proxyBrokers(members.subList(1, 2));
    Path healed = rig.scope().folder("partition").resolve("healed");
    Path apart = healed.resolveSibling("apart");
    CompletableFuture<Void> partition =
        CompletableFuture.runAsync(
            () ->
                Quorum.cutOff(
                    members.get(0),
                    """
                    file:write_file("%s", <<>>),
                    (fun Wait() -> filelib:is_file("%s") orelse (timer:sleep(100) == ok andalso Wait()) end)()
                    """
                        .formatted(apart, healed)));
    Rig.await("the partition").until(() -> Files.exists(apart));
    onMajority.start("b").kill(); // Its two queues stay.
    Files.createFile(healed);
    partition.join();

    Node node = plan.start("b");

    // With RabbitMQ 3's Mnesia, the member never learns of the queues. Declaring them mends them.
    if (!members.get(0).version().startsWith("3.")) {
      String queue = "The queue baton." + rig.topic() + ".%s.b does not respond; replacing it.";
      assertThat(node.log()).contains(queue.formatted("node"), queue.formatted("will"));
    }
    rig.producer().publish(Sent.orders(4, 1, 3));
    assertThat(rig.awaitVerdict()).matches(Verdict::isClean);
  }
}
