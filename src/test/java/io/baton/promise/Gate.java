package io.baton.promise;

import io.baton.demo.Call;
import io.baton.demo.Recorder;
import io.baton.rig.Rig;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.function.Predicate;

/** Keeps some of a handler's calls waiting, so that a fault finds them in the handler. */
public final class Gate {
  private final List<Call> held = new CopyOnWriteArrayList<>();
  private final CountDownLatch opened = new CountDownLatch(1);

  /** Replaces the recorder's behaviour. Calls that an earlier gate holds stay there. */
  public Gate(Recorder recorder, Predicate<Call> holds) {
    recorder.behave(
        call -> {
          if (opened.getCount() > 0 && holds.test(call)) {
            held.add(call);
            opened.await();
          }
          return 200;
        });
  }

  public List<Call> held() {
    return List.copyOf(held);
  }

  public void awaitHolding(int calls) {
    Rig.await(calls + " calls in the handler").until(() -> held.size() >= calls);
  }

  /** Answers the held calls, and all later ones, with success. */
  public void open() {
    opened.countDown();
  }
}
