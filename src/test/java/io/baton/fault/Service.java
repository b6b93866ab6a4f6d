package io.baton.fault;

import io.baton.demo.Call;
import io.baton.demo.Recorder;
import io.baton.demo.Sent;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** How the service behind the handler answers. */
final class Service implements Recorder.Behaviour {
  private static final int FAIL_ONE_IN = 200;

  private final int longestMillis;
  private final Set<String> failedOnce = ConcurrentHashMap.newKeySet();
  private volatile boolean away;

  /** Calls last a while, so that faults find some of them in the handler. */
  Service(Regime regime) {
    longestMillis = regime.turn() == 1 ? 200 : 40;
  }

  /** The same message with a body that the service will never take. */
  static Sent spoil(Sent message) {
    return new Sent(
        message.msgId(), message.batchNo(), message.body().replace("}", ",\"spoiled\":true}"));
  }

  static boolean isSpoiled(Call call) {
    return call.body().contains("spoiled");
  }

  void setAway(boolean away) {
    this.away = away;
  }

  int failedOnPurpose() {
    return failedOnce.size();
  }

  @Override
  public int answer(Call call) throws InterruptedException {
    if (away) {
      return 503;
    }
    int luck = Math.floorMod(call.msgId().hashCode() * 0x9E3779B1, 1_000_003);
    Thread.sleep(luck % longestMillis);
    if (isSpoiled(call)) {
      return 422;
    }
    return luck % FAIL_ONE_IN == 0 && failedOnce.add(call.msgId()) ? 503 : 200;
  }
}
