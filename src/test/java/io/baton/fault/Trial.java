package io.baton.fault;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.demo.Broker;
import io.baton.demo.Call;
import io.baton.demo.Sent;
import io.baton.rig.NodePlan;
import io.baton.rig.Postgres;
import io.baton.rig.Rig;
import io.baton.rig.Traffic;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalTime;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;

/** One run: faults under steady traffic, then calm until all is handled, then the checker. */
final class Trial {
  private static final int ORDERS = 20;
  private static final Duration PACE = Duration.ofMillis(200);

  /** Calls last a while, so that faults find some of them in the handler. */
  private static final int LONGEST_CALL_MILLIS = 100;

  private static final int FAIL_ONE_IN = 200;

  private final Rig rig;
  private final Regime regime;
  private final Site site;
  private final Publisher publisher;
  private final long start;
  private final Set<String> failedOnce = ConcurrentHashMap.newKeySet();
  private final Map<Kind, Integer> suffered = new EnumMap<>(Kind.class);

  /** Starts the nodes, and PostgreSQL if they share a ledger. */
  Trial(Rig rig, List<Broker> brokers, Regime regime) {
    this.regime = regime;
    this.rig = rig;
    NodePlan plan = rig.nodes().handler(rig.recorder());
    Postgres database = null;
    if (regime.sharesLedger()) {
      database = rig.privatePostgres();
      plan.ledger(database.createDatabase());
    }
    rig.recorder().behave(this::answer);
    site = new Site(plan, brokers, database, regime);
    publisher = new Publisher(rig, brokers);
    site.start();
    start = System.nanoTime();
  }

  private int answer(Call call) throws InterruptedException {
    int luck = Math.floorMod(call.msgId().hashCode() * 0x9E3779B1, 1_000_003);
    Thread.sleep(luck % LONGEST_CALL_MILLIS);
    return luck % FAIL_ONE_IN == 0 && failedOnce.add(call.msgId()) ? 503 : 200;
  }

  /** Prints each fault and the final figures, and throws if a promise was broken. */
  void survive(Stream<Fault> faults) throws InterruptedException, ExecutionException {
    Traffic traffic = startTraffic();
    inflict(faults.iterator());
    judge(traffic, site.brokers().get(0));
  }

  /** The same for one fault that never heals: this member of the cluster is lost for good. */
  void surviveWithout(Broker member) {
    Traffic traffic = startTraffic();
    member.kill();
    suffered.put(Kind.CLUSTER_MEMBER_LOSS, 1);
    awaitSteps(20);
    judge(traffic, site.brokers().stream().filter(b -> b != member).findAny().orElseThrow());
  }

  private Traffic startTraffic() {
    Traffic traffic = Traffic.start(rig, publisher::publishWithOldDuplicate, ORDERS, PACE);
    awaitSteps(10);
    return traffic;
  }

  private void awaitSteps(int steps) {
    int goal = rig.recorder().handledIds() + steps * ORDERS;
    Rig.await("traffic to flow").until(() -> rig.recorder().handledIds() >= goal);
  }

  private void judge(Traffic traffic, Broker living) {
    site.awaitReady();
    traffic.close();
    // Once this is handled, no duplicate is left in the intake.
    publisher.publish(List.of(Sent.step("last", 1)));
    try {
      Rig.awaitVerdict(publisher.confirmed(), rig.recorder());
    } catch (AssertionError stalled) {
      System.out.println("The handler has stopped getting messages.");
    }
    History history = History.of(publisher, rig.recorder(), site.freezes());
    Findings findings = Checker.check(history, regime);
    long dead = living.readyMessages("baton." + rig.topic() + ".dead");
    report(history, findings, dead, Duration.ofNanos(System.nanoTime() - start));
    site.requireNoExit();
    assertThat(findings).matches(Findings::promisesKept, "promises kept");
    assertThat(dead).as("messages in the dead queue").isZero();
    System.out.println("No promise was broken.");
  }

  /** Each fault heals on a thread of its own. The next waits only if it needs the same part. */
  private void inflict(Iterator<Fault> faults) throws InterruptedException, ExecutionException {
    ExecutorService threads = Executors.newCachedThreadPool();
    Map<String, Future<?>> lastByPart = new HashMap<>();
    try {
      for (int number = 1; faults.hasNext(); number++) {
        Fault fault = faults.next();
        Thread.sleep(fault.gap().toMillis());
        for (Map.Entry<String, Future<?>> last : lastByPart.entrySet()) {
          if (last.getValue().isDone() || last.getKey().equals(fault.occupies())) {
            last.getValue().get();
          }
        }
        site.requireNoExit();
        System.out.printf(
            "%tT.%<tL  %4d  %-42s %7d handled%n",
            LocalTime.now(), number, fault, rig.recorder().handledIds());
        suffered.merge(fault.kind(), 1, Integer::sum);
        lastByPart.put(
            fault.occupies(),
            threads.submit(
                () -> {
                  site.suffer(fault);
                  return fault;
                }));
      }
      for (Future<?> healing : lastByPart.values()) {
        healing.get();
      }
    } finally {
      threads.shutdownNow();
    }
  }

  private void report(History history, Findings findings, long dead, Duration took) {
    int messages = history.firstSentNanos().size();
    int faults = suffered.values().stream().mapToInt(Integer::intValue).sum();
    figure("seconds", took.toSeconds());
    figure("faults", faults);
    suffered.forEach((kind, count) -> figure("  " + kind, count));
    figure("messages published", messages);
    figure("duplicates published", history.published().size() - messages);
    figure("calls failed on purpose", failedOnce.size());
    figure("repeats", findings.verdict().repeated().size());
    figure("late calls", findings.late().size());
    figure("lost", findings.verdict().lost().size());
    figure("reordered", findings.verdict().reordered().size());
    figure("altered or unknown", findings.verdict().foreign().size());
    figure("other rules broken", findings.breaches().size());
    figure("in the dead queue", dead);
    Path file = rig.logs().resolve("calls.log");
    LocalTime now = LocalTime.now();
    long nanos = System.nanoTime();
    Stream<String> lines =
        history.calls().stream().map(c -> now.plusNanos(c.arrivedNanos() - nanos) + " " + c);
    try {
      Files.write(file, lines.toList());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void figure(String name, long value) {
    System.out.printf("%-26s %8d%n", name, value);
  }
}
