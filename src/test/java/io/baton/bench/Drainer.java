package io.baton.bench;

import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import io.baton.demo.Producer;
import io.baton.demo.Sent;
import io.baton.rig.Rig;
import java.io.IOException;
import java.time.Duration;
import java.util.List;

/** A consumer whose speed is measured. */
interface Drainer {
  /** One for each of its processes. */
  List<ProbeMBean> probes();

  /** The queue that takes this message. */
  String queue(Sent message);

  default void send(Channel channel, Sent message) throws IOException {
    channel.basicPublish("", queue(message), Producer.properties(message), Load.BODY);
  }

  void start() throws Exception;

  /** Returns when all that was handled is recorded, and it consumes no more. */
  void stop() throws Exception;

  /** Messages a second, from the start of the consumers to the last call. */
  default double drain(Rig rig, Load load) throws Exception {
    load.publish(rig, this);
    return drainPublished(load);
  }

  default double drainPublished(Load load) throws Exception {
    reset(load.delayMillis(), false);
    long start = System.nanoTime();
    start();
    await(load.messages());
    double rate = load.messages() * 1e9 / (System.nanoTime() - start);
    stop();
    verify(load.messages());
    return rate;
  }

  default void reset(int delayMillis, boolean timed) {
    probes().forEach(probe -> probe.reset(delayMillis, timed));
  }

  default void await(long calls) throws InterruptedException {
    long stall = Duration.ofMinutes(2).toNanos();
    long progressed = System.nanoTime();
    for (long seen = 0, before = 0; seen < calls; before = seen) {
      seen = calls(calls, probes().size() == 1 ? 1000 : 10);
      progressed = seen > before ? System.nanoTime() : progressed;
      assertThat(System.nanoTime() - progressed)
          .as("stalled at %d of %d", seen, calls)
          .isLessThan(stall);
    }
  }

  default void verify(long calls) throws InterruptedException {
    assertThat(calls(0, 1)).as("calls").isEqualTo(calls);
    assertThat(probes()).as("repeated or out of order").map(ProbeMBean::getFaults).containsOnly(0L);
  }

  private long calls(long wanted, long millis) throws InterruptedException {
    long sum = 0;
    for (ProbeMBean probe : probes()) {
      sum += probe.await(wanted, millis);
    }
    return sum;
  }
}
