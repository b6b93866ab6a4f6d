package io.baton.bench;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import io.baton.demo.Sent;
import io.baton.rig.Rig;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.LongStream;

/** The time from publish to handler, at 500 messages a second. */
final class Latency {
  private Latency() {}

  static double p99Millis(Rig rig, Drainer drainer, int seconds) throws Exception {
    Load load = Load.of(500 * seconds);
    drainer.reset(0, true);
    drainer.start();
    try (Connection connection = rig.broker().connect()) {
      Channel channel = connection.createChannel();
      String queue = drainer.queue(load.next());
      // The count leaves out those that stand by.
      Rig.await("the active consumer").until(() -> channel.consumerCount(queue) > 0);
      long start = System.nanoTime();
      for (int i = 0; i < load.messages(); i++) {
        LockSupport.parkNanos(start + i * 2_000_000L - System.nanoTime());
        Sent message =
            new Sent(Probe.PREFIX + System.nanoTime(), Load.BATCH + i % Load.BATCHES, "");
        drainer.send(channel, message);
      }
      drainer.await(load.messages());
    }
    drainer.stop();
    drainer.verify(load.messages());
    long[] nanos =
        drainer.probes().stream()
            .flatMapToLong(probe -> LongStream.of(probe.getLatencies()))
            .sorted()
            .toArray();
    return nanos[nanos.length * 99 / 100] / 1e6;
  }
}
