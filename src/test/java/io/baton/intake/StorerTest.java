package io.baton.intake;

import static io.baton.rig.Eventually.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.ArgumentMatchers.anyBoolean;
import static org.mockito.ArgumentMatchers.anyLong;
import static org.mockito.ArgumentMatchers.argThat;
import static org.mockito.ArgumentMatchers.contains;
import static org.mockito.Mockito.doAnswer;
import static org.mockito.Mockito.doReturn;
import static org.mockito.Mockito.doThrow;
import static org.mockito.Mockito.inOrder;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.never;
import static org.mockito.Mockito.spy;
import static org.mockito.Mockito.times;
import static org.mockito.Mockito.verify;

import com.rabbitmq.client.AMQP.BasicProperties;
import io.baton.broker.Delivery;
import io.baton.broker.Feed;
import io.baton.ledger.Arrivals;
import io.baton.ledger.model.IntakeCounts;
import io.baton.ledger.model.StoredMessage;
import io.baton.message.Envelope;
import io.baton.rig.CoreFixture;
import io.baton.route.TopicRoutes;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.stream.IntStream;
import org.apache.camel.Exchange;
import org.apache.camel.support.DefaultExchange;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.mockito.InOrder;
import org.mockito.stubbing.Answer;
import org.springframework.dao.DataIntegrityViolationException;
import org.springframework.dao.RecoverableDataAccessException;

/** The storer with its committer. What is delivered before the start makes up the first group. */
class StorerTest extends CoreFixture implements StoreListener {
  private static final Envelope NAMELESS = new Envelope(new BasicProperties(), new byte[0]);

  private final Feed feed = feed();
  private final Feed nextFeed = feed();
  private final Arrivals arrivals = spy(ledger.arrivals());

  /** For each group, the ids that the strategy was told of. */
  private final List<String> announced = new CopyOnWriteArrayList<>();

  private volatile Optional<AckPolicy> policy = Optional.of(new AckOnCommit());
  private final LedgerGuard guard = mock(LedgerGuard.class);
  private TopicRoutes routes;
  private Storer storer;

  @BeforeEach
  void createWithDefaults() throws Exception {
    ledger = spy(ledger);
    doReturn(arrivals).when(ledger).arrivals();
    create();
  }

  private void create(String... settings) throws Exception {
    routes = routes(List.of("ingress"), settings);
    storer =
        closeAfterwards(
            new Storer(
                routes.topic(),
                new IntakeRoutes(routes, ledger, scheduler),
                ledger,
                guard,
                dead,
                this,
                scheduler));
  }

  @Override
  public Optional<AckPolicy> begin(Feed source) {
    return policy;
  }

  @Override
  public void stored(Feed source, long group, List<StoredMessage> stored) {
    announced.add(
        stored == null
            ? "unknown"
            : String.join(" ", stored.stream().map(StoredMessage::msgId).toList()));
  }

  private void deliver(Feed source, long tag, String msgId) {
    deliver(delivery(source, tag, false, envelope(msgId)));
  }

  /** Takes the steps of the intake route, whose consumer would need a broker. */
  private void deliver(Delivery delivery) {
    storer.receive(
        delivery,
        prepare -> {
          Exchange exchange = new DefaultExchange(routes.camel());
          prepare.accept(exchange);
          new IntakeSteps().batonIdentify().process(exchange);
          if (!exchange.isRouteStop()) {
            new IntakeSteps().batonAccept().process(exchange);
          }
        });
  }

  private void onFirstCommit(Answer<?> answer) {
    doAnswer(answer).doCallRealMethod().when(arrivals).store(any(), any(), any(), any());
  }

  private static void awaitAck(Feed source, long tag) {
    await().untilAsserted(() -> verify(source).acknowledge(tag, true));
  }

  private static void assertNoAck(Feed source) {
    verify(source, never()).acknowledge(anyLong(), anyBoolean());
  }

  @Test
  void aGroupIsAcknowledgedAndAnnouncedOnlyAfterItsCommit() {
    Semaphore commit = new Semaphore(0);
    onFirstCommit(
        call -> {
          commit.acquire();
          return call.callRealMethod();
        });
    deliver(feed, 1, "a1");
    deliver(feed, 2, "a2");
    storer.start();
    await().until(commit::hasQueuedThreads);
    assertNoAck(feed);
    assertThat(announced).isEmpty();
    commit.release();
    awaitAck(feed, 2);
    await().untilAsserted(() -> assertThat(announced).containsExactly("a1 a2"));
    assertThat(row("a2").position()).isEqualTo(2);
  }

  @Test
  void duplicatesAreCountedAndAcknowledgedButNotStored() {
    store("a1");
    deliver(feed, 1, "a1");
    deliver(feed, 2, "a2");
    deliver(feed, 3, "a2");
    deliver(
        delivery(
            feed, 4, false, new Envelope(envelope("a1").properties(), "other".getBytes(UTF_8))));
    storer.start();
    awaitAck(feed, 4);
    assertThat(ledger.reports().counts())
        .extracting("waiting", "intake.duplicates", "intake.conflicts")
        .containsExactly(2L, 3L, 1L);
  }

  @Test
  void aDuplicateOfAMessageThatIsStillInItsCommitIsNotStored() {
    overlapNextGroupWith(() -> deliver(feed, 2, "a1"));
    onFirstCommit(
        call -> {
          await().untilAsserted(() -> verify(arrivals, times(2)).known(List.of("a1")));
          return call.callRealMethod();
        });
    deliver(feed, 1, "a1");
    storer.start();
    awaitAck(feed, 2);
    assertThat(ledger.reports().counts())
        .extracting("waiting", "intake.duplicates")
        .containsExactly(1L, 1L);
  }

  /** What comes just after the first group was taken is routed during that group's commit. */
  private void overlapNextGroupWith(Runnable delivery) {
    doAnswer(
            call -> {
              delivery.run();
              return call.callRealMethod();
            })
        .doCallRealMethod()
        .when(arrivals)
        .beginTerm();
  }

  @Test
  void aRedeliveredConflictIsNotTakenForWhatWasStored() throws Exception {
    create("on-conflict=dead-letter");
    store("a1");
    deliver(
        delivery(
            feed, 1, true, new Envelope(envelope("a1").properties(), "other".getBytes(UTF_8))));
    storer.start();
    awaitAck(feed, 1);
    verify(dead).put(any(), contains("another body or batch"));
    assertThat(ledger.reports().counts().intake()).isEqualTo(IntakeCounts.CONFLICT);
  }

  @Test
  void aFilterOnIdsDropsNoMessageWhoseIdsCannotBeRead() throws Exception {
    create("filter=${header.batchNo} startsWith 'a'");
    deliver(delivery(feed, 1, false, NAMELESS));
    deliver(feed, 2, "b1");
    storer.start();
    awaitAck(feed, 2);
    verify(dead).put(any(), contains("msgID"));
    assertThat(ledger.reports().counts().intake()).isEqualTo(IntakeCounts.FILTERED);
  }

  @Test
  void aSourceQueuesFeedStaysOpenWhileTheDeadQueueFails() throws Exception {
    create("source-queue=theirs");
    doThrow(new IOException("Full")).doNothing().when(dead).put(any(), any());
    deliver(delivery(feed, 1, false, NAMELESS));
    deliver(feed, 2, "a1");
    storer.start();
    awaitAck(feed, 2);
    assertThat(feed.isOpen()).isTrue();
    verify(dead, times(2)).put(any(), any());
  }

  @Test
  void whatAnEarlierStorerStoredAndDidNotAcknowledgeIsNoDuplicate() {
    store("a1");
    deliver(delivery(feed, 1, true, envelope("a1")));
    deliver(delivery(feed, 2, true, envelope("a2")));
    storer.start();
    awaitAck(feed, 2);
    assertThat(ledger.reports().counts())
        .extracting("waiting", "intake.duplicates")
        .containsExactly(2L, 0L);
  }

  @Test
  void aCommitWhoseAnswerWasLostStoresItsGroupOnce() {
    onFirstCommit(
        call -> {
          call.callRealMethod();
          throw new RecoverableDataAccessException("The answer was lost");
        });
    deliver(feed, 1, "a1");
    storer.start();
    await().until(() -> !announced.isEmpty() || !feed.isOpen());
    deliver(nextFeed, 1, "a2");
    awaitAck(nextFeed, 1);
    assertThat(row("a2").position()).isEqualTo(2);
    assertThat(announced).doesNotContain("a1");
  }

  @Test
  void aGroupThatTheDatabaseRefusesIsHalvedInPlace() {
    doThrow(new DataIntegrityViolationException("insert", new SQLException("too much", "54000")))
        .when(arrivals)
        .store(any(), argThat(part -> part.size() > 2), any(), any());
    List<String> ids = List.of("a1", "a2", "a2", "a3", "a4", "a5");
    IntStream.range(0, ids.size()).forEach(i -> deliver(feed, i + 1, ids.get(i)));
    storer.start();

    awaitAck(feed, 6);
    await().untilAsserted(() -> assertThat(announced).containsExactly("a1 a2", "a3", "a4 a5"));
    assertThat(row("a5").position()).isEqualTo(5);
    assertThat(ledger.reports().counts().intake().duplicates()).isOne();
  }

  @Test
  void nothingIsStoredUntilTheBrokerKnowsThatTheLedgerIsInUse() throws Exception {
    doThrow(new IOException("The broker is away")).when(guard).beforeStoring(true);
    deliver(feed, 1, "a1");
    storer.start();

    await().until(() -> !feed.isOpen());
    assertThat(ledger.reports().message("a1")).isEmpty();
  }

  @Test
  void aRefusedMessageIsInTheDeadQueueBeforeItsAck() throws Exception {
    deliver(delivery(feed, 1, false, NAMELESS));
    deliver(feed, 2, "a1");
    storer.start();
    awaitAck(feed, 2);
    InOrder order = inOrder(dead, feed);
    order.verify(dead).put(argThat(sent -> sent.body() == NAMELESS.body()), contains("msgID"));
    order.verify(feed).acknowledge(2, true);
    assertThat(ledger.reports().counts().waiting()).isOne();
  }

  @Test
  void aFailedGroupClosesItsFeedAndNothingIsStoredBehindIt() throws Exception {
    overlapNextGroupWith(() -> deliver(feed, 2, "a2"));
    doAnswer(
            call -> {
              await().untilAsserted(() -> verify(arrivals).known(List.of("a2")));
              throw new IOException("The dead queue is away");
            })
        .when(dead)
        .put(any(), any());
    deliver(delivery(feed, 1, false, NAMELESS));
    storer.start();
    await().until(() -> !feed.isOpen());
    deliver(feed, 3, "a3");
    deliver(nextFeed, 1, "b1");
    awaitAck(nextFeed, 1);
    assertNoAck(feed);
    assertThat(ledger.backlog().batches("", 10)).containsExactly("b");
  }

  @Test
  void aFencedStorerGivesItsFeedBackAndStoresAgainInANewTerm() {
    deliver(feed, 1, "a1");
    storer.start();
    awaitAck(feed, 1);
    arrivals.beginTerm();
    deliver(feed, 2, "a2");
    await().until(() -> !feed.isOpen());
    assertThat(ledger.reports().message("a2")).isEmpty();
    deliver(nextFeed, 1, "a2");
    awaitAck(nextFeed, 1);
    verify(feed, never()).acknowledge(2, true);
    assertThat(row("a2").position()).isEqualTo(2);
  }

  @Test
  void aFeedThatTheStrategyTurnsDownIsGivenBackAndFencesNobody() {
    policy = Optional.empty();
    deliver(feed, 1, "a1");
    storer.start();
    await().until(() -> !feed.isOpen());
    assertNoAck(feed);
    verify(arrivals, never()).beginTerm();
    assertThat(ledger.reports().message("a1")).isEmpty();
  }
}
