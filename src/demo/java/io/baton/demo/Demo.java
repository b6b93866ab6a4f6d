package io.baton.demo;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import io.baton.demo.NodeProcess.Launch;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.slf4j.LoggerFactory;
import org.springframework.util.FileSystemUtils;

/**
 * Three nodes share a stream of orders, one is killed, and the checker judges what their handler
 * saw. The exit status is 0 if the promises held, 1 if they did not, and 2 if the demo could not
 * run.
 */
public final class Demo {
  private static final List<String> NODE_IDS = List.of("node-a", "node-b", "node-c");
  private static final int ORDERS = 12;
  private static final int STEPS = 40;
  private static final int DUPLICATE_EVERY = 10;
  private static final Duration FRAME = Duration.ofMillis(200);
  private static final Duration STALL = Duration.ofSeconds(60);

  private final Scope scope = Scope.jvm();
  private final Path jar = Path.of(System.getProperty("java.class.path")).toAbsolutePath();
  private final Path logs = jar.resolveSibling("demo");

  /** Unique, since the broker may be one that the user named and others use. */
  private final String topic = "orders-" + Environment.uniqueSuffix();

  private final AtomicReference<Boolean> passed = new AtomicReference<>();

  private final Setup setup;

  private Demo(Setup setup) {
    this.setup = setup;
  }

  public static void main(String[] args) {
    List<String> rest = new ArrayList<>(List.of(args));
    boolean keep = rest.remove("--keep");
    Optional<Setup> setup =
        rest.size() == 2 && rest.get(0).equals("--strategy")
            ? Setup.named(rest.get(1))
            : Optional.of(Setup.CLAIM).filter(usual -> rest.isEmpty());
    if (setup.isEmpty()) {
      System.err.println("Usage: ./baton demo [--keep] [--strategy claim|pinned|lowest-ip]");
      System.exit(2);
    }
    ((Logger) LoggerFactory.getLogger(Logger.ROOT_LOGGER_NAME)).setLevel(Level.OFF);
    try {
      new Demo(setup.orElseThrow()).run(keep);
    } catch (RuntimeException e) {
      if (!Scope.jvm().isClosed()) { // After Ctrl-C, a server that has gone is no news.
        System.err.println("The demo could not run. " + e.getMessage());
      }
    }
    System.exit(2); // A verdict overrides this, once all is cleaned up.
  }

  private void run(boolean keep) {
    scope.onClose(this::exitWithVerdict);
    FileSystemUtils.deleteRecursively(logs.toFile());

    System.out.println("Logs are in " + logs);
    System.out.println("Waiting for RabbitMQ ...");
    Broker broker = Broker.namedOrPrivate(scope, logs.resolve("rabbitmq.log"));
    System.out.println("RabbitMQ " + broker.version() + " is at " + broker.printableUrl());
    if (broker.isNamed()) {
      scope.onClose(() -> broker.deleteTopic(topic, NODE_IDS));
    }
    Optional<Database> ledger =
        setup == Setup.CLAIM ? Optional.of(H2Server.start(scope)) : Optional.empty();
    Recorder recorder = scope.open(Recorder::new);
    recorder.behave(Demo::work);
    List<NodeProcess> nodes = startNodes(broker, ledger, recorder);

    List<Sent> messages = Sent.withDuplicates(Sent.orders(ORDERS, 1, STEPS), DUPLICATE_EVERY);
    System.out.printf(
        "%nPublishing %d orders of %d steps, with %d duplicates among them.%n%n",
        ORDERS, STEPS, messages.size() - ORDERS * STEPS);
    scope.open(() -> new Producer(broker, topic)).publish(messages);
    Progress progress = new Progress(messages);
    watch(recorder, progress, ORDERS * STEPS * 2 / 5);
    Crash crash = killBusiest(nodes, recorder, progress);
    setup.afterKill(nodes, topic, progress);
    watch(recorder, progress, ORDERS * STEPS);

    passed.set(judge(messages, recorder, crash));
    if (keep) {
      recorder.behave(Demo::print);
      explain(broker, ledger, nodes.stream().filter(node -> node.process().isAlive()).toList());
      new CompletableFuture<Void>().join();
    }
  }

  private List<NodeProcess> startNodes(
      Broker broker, Optional<Database> ledger, Recorder recorder) {
    Map<String, String> settings = new HashMap<>(broker.settings());
    ledger.ifPresent(shared -> settings.putAll(shared.settings()));
    settings.put("baton.topics." + topic + ".handler", recorder.url());
    Path folder = scope.folder("demo");
    List<NodeProcess> nodes =
        NODE_IDS.stream()
            .map(
                id ->
                    new Launch(
                        id,
                        jar,
                        NodeProcess.QUICK_START,
                        Map.of(),
                        withOwn(settings, broker, id),
                        folder.resolve(id),
                        logs.resolve(id + ".log")))
            .map(launch -> scope.open(() -> new NodeProcess(launch)))
            .toList();
    System.out.println("Starting three nodes, " + setup.description + " ...");
    nodes.forEach(node -> System.out.println("  " + node.awaitReady().id() + " is ready"));
    return nodes;
  }

  private Map<String, String> withOwn(Map<String, String> common, Broker broker, String id) {
    Map<String, String> settings = new HashMap<>(common);
    settings.putAll(setup.settings(broker, topic, NODE_IDS.indexOf(id)));
    return settings;
  }

  /** Slow and uneven, so that the batches visibly run side by side and overtake each other. */
  private static int work(Call call) throws InterruptedException {
    Thread.sleep(ThreadLocalRandom.current().nextLong(10, 240));
    return 200;
  }

  private static int print(Call call) {
    System.out.println("Handled " + call + ": " + call.body());
    return 200;
  }

  private static Crash killBusiest(List<NodeProcess> nodes, Recorder recorder, Progress progress) {
    Map<String, Long> counts = recorder.handledByNode();
    NodeProcess victim =
        Collections.max(nodes, Comparator.comparing(node -> counts.getOrDefault(node.id(), 0L)));
    Crash crash = Crash.now(victim.id());
    victim.process().kill();
    progress.say("kill -9 " + victim.id() + ". Watch its letter give way to the others'.");
    return crash;
  }

  private static boolean judge(List<Sent> messages, Recorder recorder, Crash crash) {
    List<Call> calls = recorder.calls();
    Verdict seen = Verdict.of(messages, recorder.handled());
    List<String> unexcused = crash.unexcused(seen.repeated(), calls);
    Verdict result = new Verdict(seen.lost(), unexcused, seen.reordered(), seen.foreign());

    System.out.printf("%nPublished %d. Handled %s.%n", messages.size(), recorder.handledByNode());
    crash
        .pause(calls)
        .ifPresent(
            pause ->
                System.out.printf(
                    "The %d orders of %s went on elsewhere within %d ms of the kill.%n",
                    crash.moves(calls).size(), crash.node(), pause.toMillis()));
    System.out.printf(
        "%d steps that it had in the handler came again with a higher epoch, as a crash allows.%n",
        seen.repeated().size() - unexcused.size());
    System.out.println((result.isClean() ? "PASSED" : "FAILED") + ": otherwise " + result + ".");
    return result.isClean();
  }

  /** Shows progress until {@code goal} messages are handled, or nothing has moved for long. */
  private static void watch(Recorder recorder, Progress progress, int goal) {
    int handled = 0;
    long lastMove = System.nanoTime();
    while (handled < goal && System.nanoTime() - lastMove < STALL.toNanos()) {
      LockSupport.parkNanos(FRAME.toNanos());
      if (recorder.handledIds() > handled) {
        handled = recorder.handledIds();
        lastMove = System.nanoTime();
        progress.show(recorder.handled());
      }
    }
  }

  private void explain(Broker broker, Optional<Database> ledger, List<NodeProcess> nodes) {
    System.out.printf("%nThe rest is still running, and the handler now prints what it gets.%n");
    System.out.printf("  Publish  to the exchange %s at %s%n", topic, broker.printableUrl());
    System.out.println("           with the headers msgID and batchNo");
    broker
        .managementUrl()
        .ifPresent(
            url ->
                System.out.printf(
                    "           or by hand at %s/#/exchanges/%%2F/%s (guest, guest)%n",
                    url, topic));
    for (NodeProcess node : nodes) {
      System.out.printf(
          "  %-8s %s   JMX: jconsole %d%n",
          node.id(), node.uri("/actuator/health"), node.process().pid());
    }
    ledger.ifPresent(
        shared ->
            System.out.printf(
                "  Ledger   %s (user %s, password %s)%n",
                shared.url(), shared.user(), shared.password()));
    System.out.println("Ctrl-C stops it all.");
  }

  /** Runs last at exit. Only a halt can set the status once Ctrl-C has begun the shutdown. */
  private void exitWithVerdict() {
    Boolean result = passed.get();
    if (result != null) {
      Runtime.getRuntime().halt(result ? 0 : 1);
    }
  }
}
