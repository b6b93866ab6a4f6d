package io.baton.intake;

import static io.baton.rig.Eventually.PATIENCE;
import static io.baton.rig.Eventually.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.ArgumentMatchers.anyBoolean;
import static org.mockito.ArgumentMatchers.anyLong;
import static org.mockito.Mockito.doAnswer;

import io.baton.broker.Feed;
import io.baton.intake.AckPolicy.Committed;
import io.baton.rig.CoreFixture;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class AckOnFinishTest {
  private final Feed feed = CoreFixture.feed();
  private final AckOnFinish policy = new AckOnFinish(feed);
  private final List<String> acks = new ArrayList<>();

  @BeforeEach
  void recordAcks() {
    doAnswer(
            call ->
                acks.add((call.<Boolean>getArgument(1) ? "up to " : "only ") + call.getArgument(0)))
        .when(feed)
        .acknowledge(anyLong(), anyBoolean());
  }

  private Committed delivery(long tag, String... stored) {
    return new Committed(
        CoreFixture.delivery(feed, tag, false, CoreFixture.envelope("any1")),
        Stream.of(stored).map(CoreFixture::arrival).toList());
  }

  private void finish(String msgId) throws InterruptedException {
    policy.acknowledge(List.of(policy.take(msgId)));
  }

  private Future<AckOnFinish.Held> beginToTake(String msgId) {
    var taking = new FutureTask<>(() -> policy.take(msgId));
    Thread thread = new Thread(taking);
    thread.start();
    await().until(() -> thread.getState() == Thread.State.TIMED_WAITING);
    return taking;
  }

  @Test
  void noAckCoversAnUnfinishedMessage() throws InterruptedException {
    policy.committed(List.of(delivery(1, "a1"), delivery(2, "b1"), delivery(3, "a2")));
    assertThat(acks).isEmpty();
    finish("b1");
    finish("a1");
    assertThat(acks).containsExactly("only 2", "up to 1");
    assertThat(policy.size()).isOne();
  }

  @Test
  void aDeliveryFromWhichNothingWasStoredIsAcknowledgedAtOnce() {
    policy.committed(List.of(delivery(1), delivery(2, "a1"), delivery(3)));
    assertThat(acks).containsExactly("up to 1", "only 3");
  }

  @Test
  void aDeliveryThatWasSplitIsHeldUntilItsLastPartIsFinished() throws InterruptedException {
    policy.committed(List.of(delivery(1, "a1", "b1")));
    finish("b1");
    assertThat(acks).isEmpty();
    finish("a1");
    assertThat(acks).containsExactly("up to 1");
  }

  @Test
  void aFinishThatOvertakesItsGroupWaitsForIt() {
    Future<AckOnFinish.Held> taking = beginToTake("a1");
    policy.committed(List.of(delivery(7, "a1")));
    assertThat(taking).succeedsWithin(PATIENCE).extracting(AckOnFinish.Held::tag).isEqualTo(7L);
  }

  @Test
  void aFinishStopsWaitingForItsGroupWhenTheFeedEnds() {
    Future<AckOnFinish.Held> taking = beginToTake("a1");
    feed.close();
    assertThat(taking).succeedsWithin(PATIENCE).isNull();
  }
}
