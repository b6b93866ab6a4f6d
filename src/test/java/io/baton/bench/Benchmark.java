package io.baton.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.bench.BatonDrainer.Attached;
import io.baton.bench.Plot.Bar;
import io.baton.bench.Results.Case;
import io.baton.bench.Rival.Kind;
import io.baton.demo.Database;
import io.baton.rig.NodePlan;
import io.baton.rig.Rig;
import io.baton.rig.TcpProxy;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * {@code ./baton bench}, with one method for each part. A missed target does not fail it, and its
 * name keeps it out of the suite. docs/performance.md gives the method.
 */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class Benchmark {
  static final int ROUNDS = Integer.getInteger("bench.rounds", 3);
  static final int RUN = 100_000;

  /** The JIT needs about this many messages to compile a node's hot path. */
  static final int WARM_UP = Integer.getInteger("bench.warmup", 600_000);

  private static final Results RESULTS = new Results(ROUNDS);
  private static final Plot PLOT = new Plot();

  @RegisterExtension final Rig rig = new Rig();

  @AfterAll
  static void report() throws IOException {
    PLOT.save(Path.of("target", "performance.svg"));
    System.out.printf(
        "%nRabbitMQ %s, Java %s, %d cores. Messages a second, unless a unit is named.%n%s",
        Rig.sharedBroker().version(),
        Runtime.version().feature(),
        Runtime.getRuntime().availableProcessors(),
        RESULTS.report());
  }

  @Test
  @Order(1)
  void near() throws Exception {
    Database ledger = rig.postgres();
    NodePlan plan = BatonDrainer.plan(rig).ledger(ledger);
    String topic = BatonDrainer.topic(rig, plan);
    String lists = BatonDrainer.topic(rig, plan, "per-call", "500");
    Attached node = Attached.start(rig, plan, "a");
    BatonDrainer baton = warm(BatonDrainer.of(topic, node), WARM_UP);
    Database seen = rig.postgres();
    Rival usual = rival(Kind.RECIPE, 16, seen);
    Rival widest = rival(Kind.RECIPE, 64, seen);
    RESULTS.add(
        "Ledger bytes for a finished message",
        (double) size(ledger, "message", "finish") / baton.count("Handled"));
    Load own = new Load(RUN / 2, Load.OWN, 0);
    baton.drain(rig, own);
    baton.drain(rig, own);
    RESULTS.interleave(
        drain("Baton", baton, Load.of(RUN)),
        drain("Baton, per-call 500", warm(BatonDrainer.of(lists, node), 2 * RUN), Load.of(RUN)),
        drain("Recipe, 16 queues", usual, Load.of(RUN / 5)),
        limit(warm(new Rival(rig, Kind.BARE, 1, seen), RUN)),
        drain("Recipe, 1 queue", rival(Kind.RECIPE, 1, seen), Load.of(RUN / 20)),
        drain("Recipe, 64 queues", widest, Load.of(RUN / 5)),
        drain("No transaction, 16 queues", rival(Kind.AUTOCOMMIT, 16, seen), Load.of(RUN / 5)),
        drain("No transaction, 64 queues", rival(Kind.AUTOCOMMIT, 64, seen), Load.of(RUN / 5)),
        drain("Baton, a batchNo for each message", baton, own),
        drain("Baton, no batchNo", baton, new Load(RUN / 2, Load.NONE, 0)));
    RESULTS.interleave(
        drain("Baton, 10 ms handler", baton, new Load(RUN, Load.BATCHES, 10)),
        drain("10 ms handler, recipe, 64 queues", widest, new Load(RUN / 10, Load.BATCHES, 10)));
    double rate = RESULTS.median("Baton");
    RESULTS.ratio("Baton / the recipe's best", rate / RESULTS.best("Recipe").median(), "3.5");
    RESULTS.ratio(
        "Baton / the same with no transaction", rate / RESULTS.best("No transaction").median(), "");
    RESULTS.ratio("Baton / the limit", rate / RESULTS.median("The limit"), "0.45");
    RESULTS.ratio(
        "per-call 500 / the limit",
        RESULTS.median("Baton, per-call 500") / RESULTS.median("The limit"),
        "0.55");
    RESULTS.ratio(
        "A batchNo for each message / 1,000 batches",
        RESULTS.median("Baton, a batchNo for each message") / rate,
        "0.7");
    RESULTS.ratio("No batchNo / 1,000 batches", RESULTS.median("Baton, no batchNo") / rate, "0.7");
    RESULTS.ratio(
        "10 ms handler / the ideal 6,400", RESULTS.median("Baton, 10 ms handler") / 6400, "0.9");
    PLOT.panel(
        "Empty handler",
        new Bar("Baton", RESULTS.spread("Baton")),
        new Bar("The recipe's best", RESULTS.best("Recipe")),
        new Bar("One pinned consumer", RESULTS.spread("Recipe, 1 queue")),
        new Bar("The limit, with no database", RESULTS.spread("The limit")));
    PLOT.panel(
        "10 ms handler",
        new Bar("Baton", RESULTS.spread("Baton, 10 ms handler")),
        new Bar("The recipe, 64 queues", RESULTS.best("10 ms handler, recipe")));
  }

  @Test
  @Order(2)
  void far() throws Exception {
    Database ledger = rig.postgres();
    NodePlan plan = BatonDrainer.plan(rig).ledger(ledger);
    TcpProxy link = plan.proxyLedger();

    String topic = BatonDrainer.topic(rig, plan);
    String listed = BatonDrainer.topic(rig, plan, "per-call", "200");
    Attached node = Attached.start(rig, plan, "a");
    BatonDrainer baton = warm(BatonDrainer.of(topic, node), WARM_UP);
    BatonDrainer lists = warm(BatonDrainer.of(listed, node), RUN);
    Database direct = rig.postgres();

    Database seen =
        new Database(
            direct.url().replaceFirst(":\\d+/", ":" + link.port() + "/"),
            direct.user(),
            direct.password());
    Rival pinned = rival(Kind.RECIPE, 1, seen);
    Rival unsafe = rival(Kind.AUTOCOMMIT, 1, seen);
    for (Drainer each : List.of(baton, lists, pinned, unsafe)) {
      each.drain(rig, new Load(WARM_UP / 30, 1, 0)); // A lone batch takes a path of its own.
    }
    link.delay(Duration.ofNanos(500_000));
    RESULTS.interleave(
        new Case(
            "1 ms away: Baton",
            () -> {
              long trips = link.roundTrips();
              long commits = commits(ledger);
              double rate = baton.drain(rig, Load.of(RUN));
              RESULTS.add("Round trips for a message", (double) (link.roundTrips() - trips) / RUN);
              RESULTS.add("Commits for a message", (double) (commits(ledger) - commits) / RUN);
              return rate;
            }),
        drain("1 ms away: recipe, 16 queues", rival(Kind.RECIPE, 16, seen), Load.of(RUN / 8)),
        drain("1 ms away: recipe, 64 queues", rival(Kind.RECIPE, 64, seen), Load.of(RUN / 8)),
        drain("1 ms away: one batch, Baton", baton, new Load(3000, 1, 0)),
        drain("1 ms away: one batch, per-call 200", lists, new Load(RUN / 2, 1, 0)),
        drain("1 ms away: recipe, 1 queue", pinned, new Load(1500, 1, 0)),
        drain("1 ms away: no transaction, 1 queue", unsafe, new Load(3000, 1, 0)));
    RESULTS.ratio(
        "1 ms away: Baton / the recipe's best",
        RESULTS.median("1 ms away: Baton") / RESULTS.best("1 ms away: recipe").median(),
        "5");
    RESULTS.ratio(
        "1 ms away: one batch / one pinned consumer",
        RESULTS.median("1 ms away: one batch, Baton")
            / RESULTS.median("1 ms away: recipe, 1 queue"),
        "2");
    RESULTS.ratio(
        "1 ms away: one batch, per-call 200 / one pinned consumer",
        RESULTS.median("1 ms away: one batch, per-call 200")
            / RESULTS.median("1 ms away: recipe, 1 queue"),
        "20");
    PLOT.panel(
        "Database 1 ms away, through a proxy on the same cores",
        new Bar("Baton", RESULTS.spread("1 ms away: Baton")),
        new Bar("The recipe's best", RESULTS.best("1 ms away: recipe")));
    PLOT.panel(
        "Database 1 ms away, one batch",
        new Bar("Baton", RESULTS.spread("1 ms away: one batch, Baton")),
        new Bar("Baton, per-call: 200", RESULTS.spread("1 ms away: one batch, per-call 200")),
        new Bar("One pinned consumer", RESULTS.spread("1 ms away: recipe, 1 queue")));
  }

  @Test
  @Order(3)
  void nodes() throws Exception {
    Database ledger = rig.postgres();
    NodePlan plan = BatonDrainer.plan(rig).ledger(ledger);
    String topic = BatonDrainer.topic(rig, plan);
    List<Attached> nodes = new ArrayList<>();
    for (String id : List.of("a", "b", "c")) {
      nodes.add(Attached.start(rig, plan, id));

      BatonDrainer all = BatonDrainer.of(topic, nodes.toArray(Attached[]::new));
      warm(all, RUN / 2);
      RESULTS.interleave(
          drain(
              "100 ms handler, nodes: " + nodes.size(),
              all,
              new Load(3000 * nodes.size(), Load.BATCHES, 100)));
      if (nodes.size() == 1) {
        idle(nodes.get(0), all, ledger);
      } else if (nodes.size() == 2) {
        Rival bare = new Rival(rig, Kind.BARE, 1, ledger);
        Latency.p99Millis(rig, all, WARM_UP / 6000); // Small groups take a path of their own.
        Latency.p99Millis(rig, bare, 5);
        RESULTS.interleave(
            new Case("p99 in ms, Baton on two nodes", () -> Latency.p99Millis(rig, all, 10)),
            new Case("p99 in ms, bare consumer", () -> Latency.p99Millis(rig, bare, 10)));
      }
    }
    RESULTS.ratio(
        "p99 beyond a bare consumer's, in ms",
        RESULTS.median("p99 in ms, Baton on two nodes")
            - RESULTS.median("p99 in ms, bare consumer"),
        "at most 15");
  }

  @Test
  @Order(4)
  void embedded() throws Exception {
    NodePlan plan =
        BatonDrainer.plan(rig)
            .set("baton.node.ip", "10.0.0.1")
            .set("baton.management-url", rig.broker().managementUrl().orElseThrow());
    String claim = BatonDrainer.topic(rig, plan);
    String pinned = BatonDrainer.topic(rig, plan, "strategy", "pinned", "pinned-ip", "10.0.0.1");
    String lowest = BatonDrainer.topic(rig, plan, "strategy", "lowest-ip");
    Attached node = Attached.start(rig, plan, "a");
    Database seen = rig.postgres();
    RESULTS.interleave(
        drain("H2: claim", warm(BatonDrainer.of(claim, node), WARM_UP / 4), Load.of(RUN / 2)),
        drain("H2: pinned", warm(BatonDrainer.of(pinned, node), WARM_UP / 4), Load.of(RUN / 2)),
        drain("H2: lowest-ip", warm(BatonDrainer.of(lowest, node), WARM_UP / 4), Load.of(RUN / 2)),
        drain("Beside H2: recipe, 16 queues", rival(Kind.RECIPE, 16, seen), Load.of(RUN / 5)),
        drain("Beside H2: recipe, 64 queues", rival(Kind.RECIPE, 64, seen), Load.of(RUN / 5)));
    for (String strategy : List.of("pinned", "lowest-ip")) {
      RESULTS.ratio(
          strategy + " / the recipe",
          RESULTS.median("H2: " + strategy) / RESULTS.best("Beside H2").median(),
          "1");
    }
  }

  @Test
  @Order(5)
  void million() throws Exception {
    Database ledger = rig.postgres();
    NodePlan plan = BatonDrainer.plan(rig).ledger(ledger).heap("256m");
    String topic = BatonDrainer.topic(rig, plan);

    Attached node = Attached.start(rig, plan, "a");
    BatonDrainer baton = warm(BatonDrainer.of(topic, node), WARM_UP / 2);
    fromLedger(baton, ledger, RUN);
    fromLedger(baton, ledger, RUN);
    for (int round = 0; round < ROUNDS; round++) {
      RESULTS.add("100,000 waiting", fromLedger(baton, ledger, RUN).whole());
      Rates large = fromLedger(baton, ledger, 10 * RUN);
      RESULTS.add("1,000,000 waiting, all of them", large.whole());
      RESULTS.add("1,000,000 waiting, the first 100,000", large.first());
    }
    for (String name :
        List.of("1,000,000 waiting, all of them", "1,000,000 waiting, the first 100,000")) {
      RESULTS.ratio(
          name + " / 100,000 waiting",
          RESULTS.median(name) / RESULTS.median("100,000 waiting"),
          "0.8");
    }
    RESULTS.interleave(drain("Over 1,000,000 retained", baton, Load.of(RUN)));
    RESULTS.interleave(
        new Case(
            "Up to 100,000 retained",
            () -> {
              ledger.execute("TRUNCATE baton_message, baton_finish");
              return baton.drain(rig, Load.of(RUN));
            }));
    RESULTS.ratio(
        "Over 1,000,000 retained / up to 100,000",
        RESULTS.median("Over 1,000,000 retained") / RESULTS.median("Up to 100,000 retained"),
        "0.8");
  }

  /** What an operator's questions cost, each size in a database of its own. */
  @Test
  @Order(6)
  void questions() throws Exception {
    List<Case> cases = new ArrayList<>();
    List<String> calls = List.of("counts", "batches", "scrape");
    for (int size : List.of(10_000, 1_000_000)) {
      Database ledger = rig.postgres();
      NodePlan plan = BatonDrainer.plan(rig).ledger(ledger);
      String topic = BatonDrainer.topic(rig, plan);
      Attached node = Attached.start(rig, plan, "n" + size);
      BatonDrainer baton = BatonDrainer.of(topic, node);
      baton.order("pause");
      Preload.into(ledger, topic, new Load(size, size / 10, 0));
      assertThat(baton.count("Waiting")).isEqualTo(size);
      RESULTS.add(
          "Ledger bytes for a waiting message",
          (double) size(ledger, "message", "waiting", "batch") / size);
      List<String> paths =
          List.of(
              "/api/topics/" + topic,
              "/api/topics/" + topic + "/batches?after=batch-5",
              "/actuator/prometheus");
      for (String call : calls) {
        String path = paths.get(calls.indexOf(call));
        millis(node, path, 200, 0);
        cases.add(
            new Case(
                "%s in ms, %,d waiting".formatted(call, size), () -> millis(node, path, 7, 300)));
      }
    }
    RESULTS.interleave(cases.toArray(Case[]::new));
    for (String call : calls) {
      RESULTS.ratio(
          "Time of " + call + ", 1,000,000 waiting / 10,000",
          RESULTS.median(call + " in ms, 1,000,000 waiting")
              / RESULTS.median(call + " in ms, 10,000 waiting"),
          "about 1");
    }
  }

  @Test
  @Order(7)
  void outage() throws InterruptedException {
    new HandlerLimits(rig, RESULTS).outage(200, 5, 1);
    new HandlerLimits(rig, RESULTS).outage(RUN, 1, 4);
  }

  @Test
  @Order(8)
  void rate() {
    new HandlerLimits(rig, RESULTS).rate();
  }

  @Test
  @Order(9)
  void failing() throws Exception {
    new BadDay(rig, RESULTS).failing();
  }

  @Test
  @Order(10)
  void redrive() throws Exception {
    new BadDay(rig, RESULTS).redrive();
  }

  @Test
  @Order(11)
  void snapshot() throws Exception {
    new LongRun(rig, RESULTS).oldSnapshot();
  }

  @Test
  @Order(12)
  void steady() throws Exception {
    new LongRun(rig, RESULTS).steady();
  }

  @Test
  @Order(13)
  void topics() throws Exception {
    new ManyTopics(rig, RESULTS).measure();
  }

  @Test
  @Order(14)
  void inserts() throws Exception {
    new RealHandlers(rig, RESULTS).inserts();
  }

  @Test
  @Order(15)
  void http() throws Exception {
    new RealHandlers(rig, RESULTS).http();
  }

  @Test
  @Order(16)
  void start() throws Exception {
    new StartTime(rig, RESULTS).measure();
  }

  @Test
  @Order(17)
  void archive() throws Exception {
    new ArchiveCosts(rig, RESULTS).measure();
  }

  /** The median. The pause outlasts the time for which a node reuses a scrape's counts. */
  static double millis(Attached node, String path, int times, int pauseMillis)
      throws InterruptedException {
    double[] millis = new double[times];
    for (int i = 0; i < times; i++) {
      Thread.sleep(pauseMillis);
      long start = System.nanoTime();
      assertThat(node.node().get(path).statusCode()).isEqualTo(200);
      millis[i] = (System.nanoTime() - start) / 1e6;
    }
    Arrays.sort(millis);
    return millis[times / 2];
  }

  private record Rates(double first, double whole) {}

  /** Drains a backlog that waits in a ledger which holds nothing else. */
  private static Rates fromLedger(BatonDrainer baton, Database ledger, int messages)
      throws Exception {
    baton.order("pause");
    ledger.execute("TRUNCATE baton_message, baton_finish");
    Preload.into(ledger, baton.topic(), Load.of(messages));
    baton.reset(0, false);
    long start = System.nanoTime();
    baton.order("resume");
    baton.await(RUN);
    double first = RUN * 1e9 / (System.nanoTime() - start);
    baton.await(messages);
    double whole = messages * 1e9 / (System.nanoTime() - start);
    baton.stop();
    baton.verify(messages);
    return new Rates(first, whole);
  }

  private void idle(Attached node, BatonDrainer baton, Database ledger)
      throws InterruptedException {
    int seconds = 10;
    baton.start();
    Thread.sleep(20_000); // The JIT is still at work on the run before.
    for (int round = 0; round < ROUNDS; round++) {
      long commits = commits(ledger);
      Duration cpu = node.cpu();
      Thread.sleep(seconds * 1000L);
      RESULTS.add(
          "An idle node, in % of a core", node.cpu().minus(cpu).toMillis() / 10.0 / seconds);
      RESULTS.add(
          "An idle node's queries a second", (double) (commits(ledger) - commits) / seconds);
    }
    RESULTS.ratio(
        "An idle node, in % of a core", RESULTS.median("An idle node, in % of a core"), "under 2");
    baton.stop();
  }

  private Case limit(Rival bare) {
    return new Case(
        "The limit",
        () -> {
          long start = System.nanoTime();
          Load.of(RUN).publish(rig, bare);
          RESULTS.add("Filling one queue", RUN * 1e9 / (System.nanoTime() - start));
          return bare.drainPublished(Load.of(RUN));
        });
  }

  private Case drain(String name, Drainer drainer, Load load) {
    return new Case(name, () -> drainer.drain(rig, load));
  }

  private Rival rival(Kind kind, int queues, Database database) throws Exception {
    return warm(new Rival(rig, kind, queues, database), queues == 1 ? 1000 : 10_000);
  }

  private <T extends Drainer> T warm(T drainer, int messages) throws Exception {
    return warm(rig, drainer, messages);
  }

  static <T extends Drainer> T warm(Rig rig, T drainer, int messages) throws Exception {
    for (int left = messages; left > 0; left -= RUN) {
      System.out.printf(
          "  %-52s %10s%n",
          "warm-up", Results.format(drainer.drain(rig, Load.of(Math.min(left, RUN)))));
    }
    return drainer;
  }

  /** Reads count too. A session reports its counts up to a second late. */
  static long commits(Database ledger) {
    return ledger.number(
        "SELECT xact_commit FROM pg_stat_database WHERE datname = current_database()");
  }

  static long size(Database ledger, String... tables) {
    return Stream.of(tables)
        .mapToLong(table -> ledger.number("SELECT pg_total_relation_size('baton_" + table + "')"))
        .sum();
  }
}
