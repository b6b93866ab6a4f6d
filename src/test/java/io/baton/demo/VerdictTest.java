package io.baton.demo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.baton.demo.Recorder.Handled;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class VerdictTest {
  private static final Sent A1 = Sent.step("a", 1);
  private static final Sent A2 = Sent.step("a", 2);
  private static final Sent A3 = Sent.step("a", 3);
  private static final Sent B1 = Sent.step("b", 1);
  private static final List<Sent> PUBLISHED = List.of(A1, B1, A2, A1, A3);

  @Test
  void batchesMayOvertakeEachOtherAndDuplicatesCountOnce() {
    assertThat(judge(A1, A2, A3, B1)).matches(Verdict::isClean);
  }

  @Test
  void findsALostMessage() {
    Verdict verdict = judge(A1, A3, B1);
    assertThat(verdict).isEqualTo(new Verdict(List.of("a-2"), List.of(), List.of(), List.of()));
    assertThat(verdict.isCleanButForRepeats()).isFalse();
  }

  @Test
  void repeatInPlaceKeepsTheOrder() {
    Verdict verdict = judge(A1, A2, A2, A3, B1);
    assertThat(verdict.repeated()).containsExactly("a-2");
    assertThat(verdict.isClean()).isFalse();
    assertThat(verdict.isCleanButForRepeats()).isTrue();
  }

  @Test
  void repeatBehindALaterMessageBreaksTheOrder() {
    Verdict verdict = judge(A1, A2, A1, A3, B1);
    assertThat(verdict.repeated()).containsExactly("a-1");
    assertThat(verdict.reordered()).containsExactly("a-1");
  }

  @Test
  void findsASwap() {
    Verdict verdict = judge(A1, A3, A2, B1);
    assertThat(verdict.reordered()).containsExactly("a-2");
    assertThat(verdict.isCleanButForRepeats()).isFalse();
  }

  @Test
  void findsTwoMessagesOfABatchInTheHandlerAtOnce() {
    List<Handled> overlapping = List.of(handled(A1, 0, 10), handled(A2, 5, 15));
    assertThat(Verdict.of(List.of(A1, A2), overlapping).reordered()).containsExactly("a-2");
  }

  @Test
  void findsAChangedBodyAChangedBatchAndAnUnknownId() {
    Verdict verdict =
        judge(
            A1, A2, new Sent("a-3", "a", "{}"), new Sent("b-1", "c", B1.body()), Sent.step("z", 1));
    assertThat(verdict.foreign()).containsExactly("a-3", "b-1", "z-1");
    assertThat(verdict.lost()).containsExactly("b-1", "a-3");
    assertThat(judge(A1, A2, A3, B1, Sent.step("z", 1)).isCleanButForRepeats()).isFalse();
  }

  @Test
  void messagesWithoutABatchHaveNoOrder() {
    Sent first = new Sent("1", null, "");
    Sent second = new Sent("2", null, "");
    List<Handled> swapped = List.of(handled(second, 0, 10), handled(first, 5, 15));
    assertThat(Verdict.of(List.of(first, second), swapped)).matches(Verdict::isClean);
  }

  @Test
  void readsPercentEncodedIds() {
    List<Handled> seen = List.of(handled(new Sent("%C3%A9+100%25", "a", ""), 0, 1));
    assertThat(Verdict.of(List.of(new Sent("é+100%", "a", "")), seen)).matches(Verdict::isClean);
  }

  private static Verdict judge(Sent... seen) {
    List<Handled> handled = new ArrayList<>();
    for (Sent message : seen) {
      handled.add(handled(message, 10L * handled.size(), 10L * handled.size() + 5));
    }
    return Verdict.of(PUBLISHED, handled);
  }

  private static Handled handled(Sent message, long arrived, long answered) {
    Map<String, List<String>> headers = new HashMap<>();
    headers.put("Msgid", List.of(message.msgId()));
    if (message.batchNo() != null) {
      headers.put("Batchno", List.of(message.batchNo()));
    }
    return new Handled(new Call(headers, message.body().getBytes(UTF_8), arrived), answered);
  }
}
