package io.baton.fault;

import io.baton.demo.Call;
import io.baton.demo.Recorder;
import io.baton.demo.Recorder.Handled;
import io.baton.demo.Sent;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * All that the checker knows. None of it comes from a node's log or ledger.
 *
 * @param published as the handler should get them, but with the duplicates and the discarded
 * @param calls in order of arrival. The messages of a list have arrived at the same time.
 * @param handled the calls that succeeded, in the order in which they did
 */
record History(
    List<Sent> published,
    Map<String, Long> firstSentNanos,
    List<Call> calls,
    List<Handled> handled,
    List<Freeze> freezes,
    List<Repair> repairs) {

  static History of(Publisher publisher, Recorder recorder, List<Freeze> freezes) {
    return of(publisher, recorder, freezes, List.of());
  }

  /** It leaves out the calls of a replay, which the {@link Operator} checks. */
  static History of(
      Publisher publisher, Recorder recorder, List<Freeze> freezes, List<Repair> repairs) {
    List<Call> calls;
    List<Handled> handled;
    synchronized (recorder) { // Both as of one moment.
      calls = recorder.calls();
      handled = recorder.handled();
    }
    return new History(
        publisher.confirmed(),
        publisher.firstSentNanos(),
        calls.stream().filter(call -> !isReplay(call)).toList(),
        handled.stream().filter(success -> !isReplay(success.call())).toList(),
        freezes,
        repairs);
  }

  static boolean isReplay(Call call) {
    return call.header("batonReplay") != null;
  }

  /** The messages that must reach the handler, once each. */
  List<Sent> expected() {
    Set<String> gone = new HashSet<>();
    repairs.stream().filter(Repair::discarded).forEach(repair -> gone.add(repair.msgId()));
    return published.stream().filter(message -> gone.add(message.msgId())).toList();
  }
}
