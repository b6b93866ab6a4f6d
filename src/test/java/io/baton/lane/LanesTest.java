package io.baton.lane;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.never;
import static org.mockito.Mockito.verify;

import io.baton.ledger.Backlog;
import io.baton.ledger.Claims;
import io.baton.ledger.model.BatchHead;
import io.baton.ledger.model.FailureHistory;
import io.baton.ledger.model.Member;
import io.baton.ledger.model.Payload;
import io.baton.ledger.model.StoredMessage;
import io.baton.support.MemoryBudget;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.mockito.ArgumentCaptor;

/** Interleavings that are too rare for {@link LanesModelTest} to find in its usual run. */
class LanesTest {
  private final Lanes.Needs needs = mock(Lanes.Needs.class);
  private final Lanes lanes =
      new Lanes(
          new FakeTenure(new Member(1, "self", "10.0.0.1")), MemoryBudget.ofHeap(1), 1, needs);

  @Test
  void aLaneThatOutrunsItsReadDoesNotTakeTheShortAnswerForTheEnd() {
    lanes.open(List.of(new Claims.Claim(head(0), 1, 0)), false);
    ArgumentCaptor<Lane> loading = ArgumentCaptor.forClass(Lane.class);
    verify(needs).load(loading.capture());
    Lane lane = loading.getValue();
    Map<Lane, Backlog.Cursor> asked = lanes.beginLoad(List.of(lane));

    lanes.offer(new Announcement.Slice(1, "a", List.of(message(1))), false);
    finishNext(lane);
    lanes.loaded(asked, List.of(message(2)), 2);
    finishNext(lane);

    assertThat(lanes.beginLoad(List.of(lane))).containsValue(new Backlog.Cursor("a", 3));
  }

  @Test
  void aReviewDoesNotEndARestThatBeganAfterItsRead() {
    lanes.beginReview();
    lanes.open(List.of(new Claims.Claim(head(60_000), 1, 0)), true);

    lanes.review(List.of(head(0)));
    verify(needs, never()).load(any());

    lanes.beginReview();
    lanes.review(List.of(head(0))); // An operator has asked for a retry.
    verify(needs).load(any());
  }

  @Test
  void aReviewDoesNotEndABackOffThatBeganAfterItsRead() {
    lanes.open(List.of(new Claims.Claim(head(0), 1, 0)), true);
    lanes.offer(new Announcement.Slice(1, "a", List.of(message(1))), false);
    ArgumentCaptor<Lane> running = ArgumentCaptor.forClass(Lane.class);
    verify(needs).run(running.capture());
    Turn turn = lanes.start(new ArrayDeque<>(running.getAllValues()), new Room(1, 1)).get(0);

    lanes.beginReview();
    lanes.retry(turn, turn.history(), Duration.ofMinutes(1));
    lanes.review(List.of(head(0)));

    verify(needs, never()).load(any());
  }

  private static BatchHead head(long dueInMillis) {
    return new BatchHead("a", 1, "a1", 1, dueInMillis, 0, FailureHistory.NONE, null);
  }

  private void finishNext(Lane lane) {
    List<Turn> turns = lanes.start(new ArrayDeque<>(List.of(lane)), new Room(1, 1));
    assertThat(turns).hasSize(1);
    lanes.finished(turns);
  }

  private static StoredMessage message(int position) {
    Payload payload = new Payload(new byte[0], new byte[1]);
    return new StoredMessage("a", position, "a" + position, 1, payload.bytes(), payload);
  }
}
