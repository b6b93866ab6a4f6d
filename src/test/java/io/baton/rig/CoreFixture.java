package io.baton.rig;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.Mockito.doAnswer;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;

import com.rabbitmq.client.AMQP.BasicProperties;
import com.zaxxer.hikari.HikariDataSource;
import io.baton.api.BatonMessage;
import io.baton.broker.Delivery;
import io.baton.broker.Feed;
import io.baton.call.CallGate;
import io.baton.call.DeliverySteps;
import io.baton.call.Handler;
import io.baton.call.HandlerFactory;
import io.baton.call.Tracing;
import io.baton.cluster.EngineFactory;
import io.baton.config.Settings;
import io.baton.config.Topic;
import io.baton.dead.DeadLetters;
import io.baton.intake.IntakeSteps;
import io.baton.lane.Announcement;
import io.baton.ledger.Arrivals;
import io.baton.ledger.Arrivals.Arrival;
import io.baton.ledger.Database;
import io.baton.ledger.Ledger;
import io.baton.ledger.Reports;
import io.baton.ledger.model.IntakeCounts;
import io.baton.ledger.model.Member;
import io.baton.ledger.model.MessageState;
import io.baton.ledger.model.Numbering;
import io.baton.ledger.model.Payload;
import io.baton.message.CallHeaders;
import io.baton.message.Envelope;
import io.baton.message.Ids;
import io.baton.route.RouteFiles;
import io.baton.route.Routes;
import io.baton.route.TopicRoutes;
import io.baton.support.MemoryBudget;
import io.baton.support.RecordedFatalErrors;
import io.baton.support.Scheduler;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.camel.Exchange;
import org.apache.camel.Processor;
import org.apache.camel.builder.RouteBuilder;
import org.apache.camel.impl.DefaultCamelContext;
import org.apache.camel.spring.spi.ApplicationContextBeanRepository;
import org.apache.camel.support.PluginHelper;
import org.apache.camel.support.ResourceHelper;
import org.junit.jupiter.api.AfterEach;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.MapConfigurationPropertySource;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;

/**
 * A topic's parts in the test's own process: a ledger in memory, the built-in route templates, and
 * mocks in place of the broker. A message's id, such as "a1", begins with its batch.
 */
public abstract class CoreFixture {
  /** All tests share these two, which are slow to make. Each test has a ledger of its own. */
  protected static final Database DATABASE = database();

  private static final ApplicationContext STEPS =
      new AnnotationConfigApplicationContext(IntakeSteps.class, DeliverySteps.class);

  protected final RecordedFatalErrors fatal = new RecordedFatalErrors();
  protected final Scheduler scheduler = new Scheduler(fatal);
  protected final RouteFiles files = mock(RouteFiles.class);
  protected final DeadLetters dead = mock(DeadLetters.class);

  /** The ids that the handler was called with, in order. */
  protected final List<String> calls = new CopyOnWriteArrayList<>();

  protected MemoryBudget memory = MemoryBudget.ofHeap(1);
  protected Tracing tracing;

  /** So long that a slow machine ends no transaction early. */
  protected Duration roundTime = Duration.ofHours(1);

  protected Ledger ledger = DATABASE.open(UUID.randomUUID().toString(), "claim", null);
  private final Deque<AutoCloseable> opened = new ArrayDeque<>(List.of(scheduler));

  private static Database database() {
    HikariDataSource pool = new HikariDataSource();
    pool.setJdbcUrl("jdbc:h2:mem:core;DB_CLOSE_DELAY=-1");
    pool.setUsername("sa");
    pool.setPassword("");
    return new Database(pool, Eventually.PATIENCE, 4);
  }

  @AfterEach
  protected void closeAndExpectNoFatalError() throws Exception {
    while (!opened.isEmpty()) {
      opened.pop().close();
    }
    assertThat(fatal.all()).isEmpty();
  }

  protected <T extends AutoCloseable> T closeAfterwards(T part) {
    opened.push(part);
    return part;
  }

  /** Starts the topic's routes. Each setting has the form "retry.attempts=2". */
  protected TopicRoutes routes(List<String> parts, String... settings) throws Exception {
    Map<String, String> values = new HashMap<>(Map.of("baton.topics.orders.timeout", "1h"));
    for (String setting : settings) {
      values.put("baton.topics.orders." + setting.split("=")[0], setting.split("=")[1]);
    }
    Settings all =
        new Binder(new MapConfigurationPropertySource(values))
            .bindOrCreate("baton", Settings.class);
    var camel =
        closeAfterwards(new DefaultCamelContext(new ApplicationContextBeanRepository(STEPS)));
    camel.disableJMX();
    for (String part : parts) {
      String template = "classpath:baton/routes/" + part + ".yaml";
      PluginHelper.getRoutesLoader(camel)
          .loadRoutes(ResourceHelper.resolveResource(camel, template));
    }
    camel.start();
    TopicRoutes routes = new Routes(camel, all, files).of(all.allTopics().get(0), "self");
    parts.forEach(part -> closeAfterwards(routes.start(part)));
    return routes;
  }

  /** A topic, and the factory of its engines. */
  protected record Engines(Topic topic, EngineFactory factory) {}

  /** Each call of these engines is added to {@link #calls}, and then given to the processor. */
  protected Engines engines(Processor processor, String... settings) throws Exception {
    TopicRoutes routes = routes(List.of("retry", "delivery"), settings);
    RouteBuilder.addRoutes(
        routes.camel(),
        builder ->
            builder
                .from(routes.topic().handler())
                .errorHandler(builder.noErrorHandler())
                .process(exchange -> calls.add(idsOf(exchange)))
                .process(processor));

    var transactions = new DataSourceTransactionManager(DATABASE.handlerPool());
    Handler handler =
        new HandlerFactory(
                new CallGate(),
                scheduler,
                transactions,
                new SimpleMeterRegistry(),
                tracing,
                roundTime)
            .create(routes, ledger, memory);
    closeAfterwards(handler.pool()).start();
    return new Engines(
        routes.topic(),
        new EngineFactory(handler, ledger, dead, memory, Duration.ofDays(1), scheduler));
  }

  /** A call's msgID, or those of its list with spaces between them. */
  protected static String idsOf(Exchange call) {
    return CallHeaders.itemsOf(call.getMessage().getBody())
        .map(items -> String.join(" ", items.stream().map(BatonMessage::msgID).toList()))
        .orElseGet(() -> Ids.of(call.getMessage()).msgId());
  }

  /** A feed that is open until it is closed. */
  public static Feed feed() {
    Feed feed = mock(Feed.class);
    AtomicBoolean closed = new AtomicBoolean();
    when(feed.isOpen()).thenAnswer(call -> !closed.get());
    doAnswer(call -> closed.getAndSet(true)).when(feed).close();
    return feed;
  }

  public static Delivery delivery(Feed feed, long tag, boolean redelivered, Envelope envelope) {
    return new Delivery(
        feed, tag, redelivered, "orders", "orders", envelope, envelope.body().length);
  }

  public static Envelope envelope(String msgId) {
    Map<String, Object> ids = Map.of(Ids.MSG_ID, msgId, Ids.BATCH_NO, batchOf(msgId));
    return new Envelope(new BasicProperties.Builder().headers(ids).build(), msgId.getBytes(UTF_8));
  }

  public static Arrival arrival(String msgId) {
    return new Arrival(new Ids(msgId, batchOf(msgId)), Payload.of(envelope(msgId)), false, null);
  }

  private static String batchOf(String msgId) {
    return msgId.replaceFirst("\\d+$", "");
  }

  /** Stores the messages as one group, and tells nobody. */
  protected Announcement store(String... msgIds) {
    Arrivals.Term term = ledger.arrivals().beginTerm();
    List<Arrival> group = Stream.of(msgIds).map(CoreFixture::arrival).toList();
    Arrivals.Result result =
        ledger.arrivals().store(term, group, Numbering.OFF, IntakeCounts.NONE).orElseThrow();
    return Announcement.of(term.next().group(), result.stored());
  }

  /** The first messages of so many batches. */
  protected static String[] heads(String prefix, int batches) {
    return IntStream.range(0, batches).mapToObj(i -> prefix + i + "-1").toArray(String[]::new);
  }

  /** The member's process is named after its node. */
  protected Member join(String node) {
    return ledger.roster().join(node, "10.0.0.9", node).orElseThrow();
  }

  protected void claim(Member member, String batch) {
    ledger.claims().claim(member, List.of(batch), head -> true, OptionalLong.empty());
  }

  protected List<String> claimsOf(String node) {
    return ledger.reports().ownedBatches(node, "", 10_000);
  }

  protected Reports.Row row(String msgId) {
    return ledger.reports().message(msgId).orElseThrow();
  }

  protected void awaitHandled(String msgId) {
    Eventually.await().until(() -> row(msgId).state() == MessageState.HANDLED);
  }
}
