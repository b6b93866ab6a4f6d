package io.baton.fault;

import io.baton.demo.Call;
import io.baton.demo.Recorder;
import io.baton.demo.Recorder.Handled;
import io.baton.demo.Sent;
import java.util.List;
import java.util.Map;

/**
 * All that the checker knows. None of it comes from a node's log, API or ledger.
 *
 * @param calls in order of arrival
 * @param handled the calls that succeeded, in the order in which they did
 */
record History(
    List<Sent> published,
    Map<String, Long> firstSentNanos,
    List<Call> calls,
    List<Handled> handled,
    List<Freeze> freezes) {

  static History of(Publisher publisher, Recorder recorder, List<Freeze> freezes) {
    List<Call> calls;
    List<Handled> handled;
    synchronized (recorder) { // Both as of one moment.
      calls = recorder.calls();
      handled = recorder.handled();
    }
    return new History(publisher.confirmed(), publisher.firstSentNanos(), calls, handled, freezes);
  }
}
