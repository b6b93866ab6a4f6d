package io.baton.ledger;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP.BasicProperties;
import io.baton.message.Envelope;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** How any database's ledger keeps the copies of dead messages. */
abstract class DeadCopiesContract extends RetentionContract {
  private static final Duration ANY_AGE = Duration.ofSeconds(-1);

  private static List<Envelope> dead(String... ids) {
    return Stream.of(ids)
        .map(
            id ->
                new Envelope(
                    new BasicProperties.Builder().headers(Map.of(Envelope.DEAD_ID, id)).build(),
                    id.getBytes(UTF_8)))
        .toList();
  }

  private DeadCopies copiesOf(String... ids) {
    ledger.deadCopies().add(dead(ids));
    return ledger.deadCopies();
  }

  @Test
  void aWholePassHidesWhatAUserHasTakenAndAddsWhatIsNew() {
    DeadCopies copies = copiesOf("d", "b", "c");

    copies.beginPass();
    copies.found(dead("c", "a", "d"));
    copies.add(dead("e"));
    assertThat(copies.page(0, 10))
        .as("a pass that breaks off")
        .containsExactly("a", "b", "c", "d", "e");
    copies.endPass();

    assertThat(copies.page(0, 10)).containsExactly("a", "c", "d", "e");
    assertThat(Stream.of("a", "d").map(copies::lastBefore)).containsExactly("", "c");
    assertThat(copies.page(1, 2)).containsExactly("c", "d");
    assertThat(List.of(copies.count(), copies.countInQueue())).containsOnly(4L);
    assertThat(copies.read("a").orElseThrow().message().body()).asString().isEqualTo("a");

    copies.purge(Duration.ofHours(1), false);
    assertThat(copies.read("b")).isPresent();
    copies.purge(ANY_AGE, false);
    assertThat(copies.read("b")).isEmpty();
    assertThat(copies.count()).isEqualTo(4);
  }

  @Test
  void keptCopiesOutlastTheQueueAndThePurge() {
    DeadCopies copies = copiesOf("dropped", "still there");
    assertThat(copies.hasKept()).isFalse();
    copies.beginPass();
    copies.keepAll();
    copies.add(dead("taken"));

    copies.found(dead("still there"));
    copies.endPass();
    copies.purge(ANY_AGE, true);

    assertThat(copies.page(0, 10)).containsExactly("dropped", "still there");
    assertThat(copies.countInQueue()).isOne();
    assertThat(copies.read("taken")).isEmpty();
  }

  @Test
  void aRedrivenMessageLeavesTheQueueAtTheNextPassAndIsNotCopiedAgain() {
    DeadCopies copies = copiesOf("a", "b");
    copies.keepAll();
    copies.redriven(List.of("a"));
    copies.purge(ANY_AGE, true);
    assertThat(copies.keep("a")).as("a repeat of it may go too").isTrue();
    assertThat(copies.page(0, 10)).containsExactly("b");

    copies.beginPass();
    assertThat(copies.found(dead("a", "b"))).extracting(Envelope::deadId).containsExactly("b");
    copies.endPass();

    assertThat(copies.read("a")).isEmpty();
  }

  @Test
  void whatTheQueueDidNotTakeIsOfferedUntilItDoes() {
    DeadCopies copies = copiesOf("first", "second");
    assertThat(Stream.of("second", "first", "unknown").map(copies::keepUnsent))
        .containsExactly(true, true, false);
    assertThat(copies.countInQueue()).isZero();

    for (String id : List.of("first", "second")) {
      assertThat(copies.firstUnsent().orElseThrow().message().deadId()).isEqualTo(id);
      copies.sent(id);
    }

    assertThat(copies.firstUnsent()).isEmpty();
    assertThat(copies.countInQueue()).isEqualTo(2);
    assertThat(copies.hasKept()).isFalse();
  }
}
