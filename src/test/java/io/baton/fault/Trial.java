package io.baton.fault;

import io.baton.demo.Broker;
import io.baton.demo.Database;
import io.baton.demo.Environment;
import io.baton.demo.Recorder.Handled;
import io.baton.demo.Sent;
import io.baton.rig.DatabaseServer;
import io.baton.rig.MariaDb;
import io.baton.rig.Rig;
import io.baton.rig.Traffic;
import java.time.Duration;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** One run: faults under steady traffic, then calm until all is handled, then the checker. */
final class Trial {
  private static final int ORDERS = 20;
  private static final Duration PACE = Duration.ofMillis(400);

  /** One in so many kills, and of long freezes, comes alone, so that its failover can be judged. */
  private static final int ALONE_ONE_IN = 5;

  private static final Duration LONGEST_STANDSTILL = Duration.ofSeconds(10);

  private final Rig rig;
  private final Regime regime;
  private final Service service;
  private final Database ledger;
  private final Site site;
  private final Publisher publisher;
  private final Operator operator;
  private final Lookout lookout;
  private final long start;
  private final Map<Kind, Integer> suffered = new EnumMap<>(Kind.class);
  private final List<Timings.Loss> losses = new ArrayList<>();

  /** Starts the servers and the nodes. */
  Trial(Rig rig, Regime regime) {
    this.regime = regime;
    this.rig = rig;
    List<Broker> brokers =
        regime.has(Feature.CLUSTER) ? rig.privateCluster() : List.of(rig.privateBroker());
    WallClock clock = new WallClock(rig);
    DatabaseServer database = null;
    if (regime.has(Feature.MARIADB)) {
      MariaDb mariaDb = rig.privateMariaDb(clock.environment());
      database = mariaDb;
      ledger = mariaDb.createDatabaseWithUser();
    } else if (regime.sharesLedger()) {
      database = rig.privatePostgres(clock.environment());
      ledger = database.createDatabase();
    } else {
      ledger = null;
    }
    service = new Service(regime);
    rig.recorder().behave(service);
    site = new Site(rig, new Setup(rig, regime, ledger), brokers, database, clock);
    publisher = new Publisher(rig, brokers);
    operator = new Operator(rig, regime, publisher, site::running);
    site.start();
    lookout = rig.scope().open(() -> new Lookout(site::running));
    start = System.nanoTime();
  }

  List<Broker> brokers() {
    return site.brokers();
  }

  /** The kinds of fault that fit the regime, less those for which this machine has no means. */
  List<Kind> kinds() {
    Set<Kind> impossible = EnumSet.noneOf(Kind.class);
    if (!WallClock.isAvailable()) {
      impossible.addAll(List.of(Kind.CLOCK_JUMP, Kind.DATABASE_CLOCK_JUMP));
    }
    if (Environment.variable("RIG_RABBITMQ_IMAGE").isPresent()) {
      impossible.add(Kind.BROKER_ALARM);
    }
    if (Environment.variable(
            regime.has(Feature.MARIADB) ? "RIG_MARIADB_IMAGE" : "RIG_POSTGRES_IMAGE")
        .isPresent()) {
      impossible.add(Kind.DATABASE_CLOCK_JUMP);
    }
    if (!impossible.isEmpty()) {
      System.out.println("Left out, for want of libfaketime or of local servers: " + impossible);
    }
    return Stream.of(Kind.values())
        .filter(regime::admits)
        .filter(k -> !impossible.contains(k))
        .toList();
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
    Consumer<List<Sent>> producer =
        regime.has(Feature.SEQUENCE)
            ? publisher::publishOutOfOrder
            : publisher::publishWithOldDuplicate;
    Traffic traffic = Traffic.start(rig, producer, ORDERS, PACE);
    awaitSteps(10);
    return traffic;
  }

  private void awaitSteps(int steps) {
    int goal = rig.recorder().handledIds() + steps * ORDERS;
    Rig.await("traffic to flow").until(() -> rig.recorder().handledIds() >= goal);
  }

  /** Each fault heals on a thread of its own. The next waits only if it needs the same part. */
  private void inflict(Iterator<Fault> faults) throws InterruptedException, ExecutionException {
    ExecutorService threads = Executors.newCachedThreadPool();
    Map<String, Future<?>> lastByPart = new HashMap<>();
    try {
      for (int number = 1; faults.hasNext(); number++) {
        Fault fault = faults.next();
        Kind kind = fault.kind();
        int count = suffered.merge(kind, 1, Integer::sum);
        // Only an operator moves the pin.
        boolean timed = kind.causesFailover() && !regime.isPinned();
        boolean alone = timed && count % ALONE_ONE_IN == 1;
        Thread.sleep(fault.gap().toMillis());
        for (Map.Entry<String, Future<?>> last : lastByPart.entrySet()) {
          if (alone || last.getValue().isDone() || last.getKey().equals(fault.occupies())) {
            last.getValue().get();
          }
        }
        if (alone) {
          awaitCalm();
        }
        endStandstill();
        site.requireNoExit();
        System.out.printf(
            "%tT.%<tL  %4d  %-42s %7d handled%n",
            LocalTime.now(), number, fault, rig.recorder().handledIds());
        if (timed) {
          String node = Site.NODES.get(fault.target());
          losses.add(new Timings.Loss(kind, node, System.nanoTime(), alone));
        }
        lastByPart.put(fault.occupies(), threads.submit(() -> suffer(fault)));
        if (alone) {
          Thread.sleep(Report.promisedFailover(kind).toMillis());
        }
      }
      for (Future<?> healing : lastByPart.values()) {
        healing.get();
      }
    } finally {
      threads.shutdownNow();
    }
  }

  private Fault suffer(Fault fault) throws InterruptedException {
    switch (fault.kind().part) {
      case HANDLER ->
          Site.spell(
              () -> service.setAway(true), fault.lasts().toMillis(), () -> service.setAway(false));
      case OPERATOR, REPAIR -> operator.act(fault);
      default -> site.suffer(fault);
    }
    return fault;
  }

  /** Faults that meet no work show little, so the next one waits while nothing moves. */
  private void endStandstill() {
    List<Handled> handled = rig.recorder().handled();
    long since = System.nanoTime() - handled.get(handled.size() - 1).answeredNanos();
    if (since > LONGEST_STANDSTILL.toNanos()) {
      awaitSteps(5);
    }
  }

  /** Until the backlog that the faults have left is gone. */
  private void awaitCalm() {
    site.awaitReady();
    awaitSteps(5);
    Rig.await("the backlog to go")
        .atMost(Duration.ofMinutes(4))
        .pollInterval(Duration.ofMillis(300))
        .until(() -> publisher.count() - rig.recorder().handledIds() - discarded() <= ORDERS);
    awaitSteps(5);
  }

  private long discarded() {
    return operator.repairs().stream().filter(Repair::discarded).count();
  }

  private History history() {
    return History.of(publisher, rig.recorder(), site.freezes(), operator.repairs());
  }

  private void judge(Traffic traffic, Broker living) {
    site.awaitReady();
    traffic.close();
    // Once this is handled, no duplicate is left in the intake.
    publisher.publish(List.of(Sent.step("last", 1)));
    List<Sent> expected = history().expected();
    try {
      Rig.awaitVerdict(expected, rig.recorder());
    } catch (AssertionError stalled) {
      System.out.println("The handler has stopped getting messages.");
    }
    Report report = new Report(history(), regime, Duration.ofNanos(System.nanoTime() - start));
    report.faults(suffered);
    report.figure("calls failed on purpose", service.failedOnPurpose());
    report.calls(rig.logs().resolve("calls.log"));
    report.mustBeZero("in the dead queue", living.readyMessages("baton." + rig.topic() + ".dead"));
    if (regime.has(Feature.TRANSACTIONAL)) {
      long orders = expected.stream().filter(m -> m.batchNo().startsWith(Sent.ORDER)).count();
      Rig.await("the last commits").until(() -> Bookings.count(ledger) >= orders);
      report.mustBeZero("rows too many", Bookings.count(ledger) - orders);
      report.mustBeZero("rows out of place", Bookings.misplaced(ledger));
    }
    report.failovers(losses);
    report.stalls(publisher.confirmedNanos(), lookout.told());
    site.requireNoExit();
    report.conclude();
  }
}
