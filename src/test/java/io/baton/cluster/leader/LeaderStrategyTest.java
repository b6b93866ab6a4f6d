package io.baton.cluster.leader;

import static io.baton.rig.Eventually.PATIENCE;
import static io.baton.rig.Eventually.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.ArgumentMatchers.argThat;
import static org.mockito.ArgumentMatchers.same;
import static org.mockito.Mockito.atLeast;
import static org.mockito.Mockito.doAnswer;
import static org.mockito.Mockito.inOrder;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.never;
import static org.mockito.Mockito.verify;
import static org.mockito.Mockito.when;

import io.baton.broker.Feed;
import io.baton.broker.NodeLinks;
import io.baton.broker.Notice;
import io.baton.broker.NoticePublisher;
import io.baton.broker.QueueConsumer;
import io.baton.broker.Will;
import io.baton.cluster.NodeIdentity;
import io.baton.cluster.Strategy;
import io.baton.intake.AckPolicy;
import io.baton.lane.Announcement;
import io.baton.ledger.Replica.Receipt;
import io.baton.ledger.model.MessageState;
import io.baton.rig.CoreFixture;
import io.baton.support.Deadline;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.mockito.InOrder;

/**
 * The pinned node, with its election and succession. It hears its own notices, as from a broker.
 */
class LeaderStrategyTest extends CoreFixture {
  private static final NodeIdentity SELF =
      new NodeIdentity("self", "10.0.0.1", "this process", Duration.ofDays(1));

  private final Feed feed = feed();
  private final NoticePublisher notices = mock(NoticePublisher.class);
  private final List<Notice> ownQueue = new ArrayList<>();
  private boolean queueIsRead = true;
  private volatile boolean receiptsAreConfirmed = true;
  private volatile boolean handlerHangs;
  private LeaderStrategy strategy;
  private Strategy.Parts parts;

  @BeforeEach
  void create() throws Exception {
    doAnswer(call -> publish(call.getArgument(0))).when(notices).send(any());
    doAnswer(call -> publish(call.getArgument(0))).when(notices).sendConfirmed(any());
    doAnswer(call -> publish(call.getArgument(1))).when(notices).sendOn(any(), any());
    QueueConsumer consumer = mock(QueueConsumer.class);
    when(consumer.isConsuming()).thenReturn(true);
    Engines engines =
        engines(
            exchange -> new CountDownLatch(handlerHangs ? 1 : 0).await(),
            "strategy=pinned",
            "pinned-ip=" + SELF.ip());
    var links = new NodeLinks(notices, consumer, mock(Will.class));
    var choice = new PinnedChoice(engines.topic(), SELF, ledger.replica(), notices);
    strategy =
        new LeaderStrategy(
            SELF, engines.topic(), ledger, engines.factory(), links, choice, scheduler);
    parts = strategy.parts(engines.topic());
    closeAfterwards(() -> strategy.stop(Deadline.now()));
  }

  private synchronized boolean publish(Notice notice) {
    if (isReceipts(notice) && !receiptsAreConfirmed) {
      return false;
    }
    ownQueue.add(notice);
    readQueue(queueIsRead);
    return true;
  }

  private synchronized void readQueue(boolean read) {
    queueIsRead = read;
    while (read && !ownQueue.isEmpty()) {
      strategy.hear(ownQueue.remove(0));
    }
  }

  private static boolean isReceipts(Notice notice) {
    return notice.type().equals(Receipts.TYPE);
  }

  private static Notice peersReceipt(long epoch, String msgId) {
    var receipt = new Receipt(msgId, "a", 1, 0, MessageState.HANDLED);
    return new Receipts("peer", "10.0.0.2", "peer", epoch, List.of(receipt)).notice();
  }

  private void startAndBeChosen() {
    strategy.start(() -> {});
    await().until(strategy::wantsIntake);
  }

  private AckPolicy lead() throws InterruptedException {
    startAndBeChosen();
    return parts.stores().begin(feed).orElseThrow();
  }

  /** Does what the storer does with a delivery. */
  private void deliver(AckPolicy acks, long tag, String msgId) {
    Announcement group = store(msgId);
    var delivery = delivery(feed, tag, false, envelope(msgId));
    acks.committed(List.of(new AckPolicy.Committed(delivery, List.of(arrival(msgId)))));
    parts.stores().stored(feed, group.group(), group.slices().get(0).messages());
  }

  @Test
  void isNotChosenUntilItsOwnPulseShowsThatItHasReadItsQueue() throws Exception {
    readQueue(false);
    strategy.start(() -> {});
    // These pulses outlast the time for which a new node only listens.
    await().untilAsserted(() -> verify(notices, atLeast(6)).send(any()));
    assertThat(strategy.wantsIntake()).isFalse();
    assertThat(strategy.whyNotReady()).contains("finding out who leads");
    assertThat(parts.stores().begin(feed)).isEmpty();
    readQueue(true);
    await().until(() -> strategy.wantsIntake() && strategy.whyNotReady().isEmpty());
  }

  @Test
  void readsTheLastLeadersReceiptsBeforeItStoresAnything() {
    startAndBeChosen();
    readQueue(false);
    publish(peersReceipt(1, "a1"));
    var beginning = new FutureTask<>(() -> parts.stores().begin(feed).isPresent());
    scheduler.execute("storer", beginning::run);
    await().untilAsserted(() -> verify(notices, atLeast(2)).sendConfirmed(any()));
    assertThat(beginning).isNotDone();
    readQueue(true);
    assertThat(beginning).succeedsWithin(PATIENCE).isEqualTo(true);
    assertThat(row("a1").nodeId()).isEqualTo("peer");
  }

  @Test
  void acknowledgesAMessageOnlyOnceItsReceiptIsConfirmed() throws Exception {
    AckPolicy acks = lead();
    deliver(acks, 1, "a1");
    await().untilAsserted(() -> verify(feed).acknowledge(1, true));
    InOrder order = inOrder(notices, feed);
    order
        .verify(notices)
        .sendOn(
            same(feed),
            argThat(
                sent ->
                    isReceipts(sent) && Receipts.of(sent).receipts().get(0).msgId().equals("a1")));
    order.verify(feed).acknowledge(1, true);

    receiptsAreConfirmed = false;
    deliver(acks, 2, "a2");
    await().until(() -> !feed.isOpen());
    assertThat(calls).containsExactly("a1", "a2");
    verify(feed, never()).acknowledge(2, true);
  }

  @Test
  void anEarlierLeadersReceiptForAWaitingMessageEndsItsTenureAndIsKept() throws Exception {
    lead();
    handlerHangs = true; // Or a sweep might finish the message first.
    store("a1");

    strategy.hear(peersReceipt(1, "a1"));

    await().until(() -> !feed.isOpen());
    assertThat(row("a1").nodeId()).isEqualTo("peer");
  }

  @Test
  void aLaterLeadersReceiptsEndItsTenureAndAnEarlierOnesDoNot() throws Exception {
    AckPolicy acks = lead();
    strategy.hear(peersReceipt(1, "a1"));
    deliver(acks, 1, "b1");
    await().untilAsserted(() -> verify(feed).acknowledge(1, true));
    strategy.hear(peersReceipt(Long.MAX_VALUE / 2, "a2"));
    await().until(() -> !feed.isOpen());
    assertThat(row("a2").nodeId()).isEqualTo("peer");
  }
}
