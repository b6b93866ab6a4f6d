package io.baton.bench;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import io.baton.demo.Producer;
import io.baton.demo.Sent;
import io.baton.rig.Rig;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.LongStream;

/** The times from publish to handler, in rising order, at 500 messages a second. */
record Latency(long[] nanos) {
  static Latency of(Rig rig, Drainer drainer, int seconds) throws Exception {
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
        Sent message = new Sent(Probe.PREFIX + System.nanoTime(), "batch-" + i % Load.BATCHES, "");
        channel.basicPublish("", queue, Producer.properties(message), Load.BODY);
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
    return new Latency(nanos);
  }

  double millis(int percentile) {
    return nanos[nanos.length * percentile / 100] / 1e6;
  }
}
