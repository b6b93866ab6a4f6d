package io.baton.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.ArgumentMatchers.assertArg;
import static org.mockito.Mockito.doAnswer;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.verify;

import io.baton.broker.Notice;
import io.baton.broker.NoticePublisher;
import io.baton.rig.Topics;
import io.baton.support.Refusal;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A node under claim starts. Each of its questions is echoed, and gets the next answer in line. */
class StartupHandshakeTest {
  private static final long AT_WORK = 0;
  private static final long EARLIER = 1;
  private static final long LATER = Long.MAX_VALUE;
  private static final Duration PATIENCE = Duration.ofMillis(500);

  private final NoticePublisher notices = mock(NoticePublisher.class);
  private final Queue<Notice> answers = new ArrayDeque<>();
  private StartupHandshake handshake = handshake();

  @BeforeEach
  void answerQuestions() {
    doAnswer(
            question -> {
              handshake.hear(question.getArgument(0));
              if (!answers.isEmpty()) {
                handshake.hear(answers.remove());
              }
              return null;
            })
        .when(notices)
        .send(any());
  }

  @Test
  void aMistakenNodeThatIsStartingTooDoesNotOutweighOneAtWork() throws InterruptedException {
    handshake.hear(answer("stranger", "pinned", EARLIER));
    answers.add(answer("peer", "claim", AT_WORK));
    handshake.reach(PATIENCE);
    assertThat(handshake.isEstablished()).isTrue();
  }

  @Test
  void itWaitsBeyondItsPatienceWhileARivalIsUndecided() throws InterruptedException {
    answers.addAll(Collections.nCopies(8, answer("stranger", "pinned", EARLIER)));
    answers.add(answer("peer", "claim", AT_WORK));
    handshake.reach(PATIENCE);
    assertThat(handshake.isEstablished()).isTrue();
  }

  @Test
  void anEarlierRivalWinsUnlessANodeAtWorkAgrees() {
    answers.addAll(List.of(answer("rival", "pinned", EARLIER), answer("peer", "claim", EARLIER)));
    assertRefusedBy("rival");
  }

  @Test
  void anOverruledRivalHearsOfAnEarlierNodeBeforeThisOneIsAtWork() {
    long rivals = EARLIER + 1000;
    handshake.hear(answer("rival", "pinned", rivals));
    handshake.hear(answer("peer", "claim", AT_WORK));
    handshake.hear(new Notice(StartupHandshake.TYPE, Map.of("process", "rival")));
    verify(notices)
        .send(
            assertArg(
                reply -> assertThat(reply.number("since")).isStrictlyBetween(AT_WORK, rivals)));
  }

  @Test
  void aLaterRivalIsIgnored() throws InterruptedException {
    answers.add(answer("rival", "pinned", LATER));
    handshake.reach(PATIENCE);
    assertThat(handshake.isEstablished()).isTrue();
  }

  @Test
  void aNodeAtWorkThatDisagreesOutweighsOneThatAgrees() {
    handshake.hear(answer("other", "pinned", AT_WORK));
    handshake.hear(answer("peer", "claim", AT_WORK));
    assertRefusedBy("other");
  }

  @Test
  void noAgreementOutweighsAnEarlierNodeOfTheReleaseThatIgnoresSettings() {
    handshake = handshake("rate=50/s");
    handshake.hear(answer("old", "claim", EARLIER));
    handshake.hear(answer("peer", "claim/2", AT_WORK));
    assertThatThrownBy(() -> handshake.reach(PATIENCE))
        .hasMessageContainingAll("old", "release 0.1");
  }

  private StartupHandshake handshake(String... settings) {
    return new StartupHandshake(
        Topics.with(settings),
        new NodeIdentity("self", "10.0.0.1", "p", Duration.ofSeconds(5)),
        notices,
        "ledger");
  }

  private void assertRefusedBy(String node) {
    assertThatThrownBy(() -> handshake.reach(PATIENCE))
        .isInstanceOf(Refusal.class)
        .hasMessageContainingAll(node, "with the strategy");
    assertThat(handshake.isEstablished()).isFalse();
  }

  private static Notice answer(String node, String strategy, long since) {
    return new Notice(
        StartupHandshake.TYPE,
        Map.of(
            "to",
            "p",
            "process",
            node,
            "node",
            node,
            "strategy",
            strategy,
            "ledger",
            "ledger",
            "since",
            since));
  }
}
