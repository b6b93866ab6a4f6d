package io.baton.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import io.baton.demo.Sent;
import io.baton.rig.Rig;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Messages of 256 bytes, and how long the handler takes for each. No two runs share an id.
 *
 * @param batches or one of the two constants
 */
record Load(int messages, int batches, int delayMillis) {
  /** Each message has a batchNo of its own. */
  static final int OWN = 0;

  /** No message has a batchNo. */
  static final int NONE = -1;

  static final int BATCHES = 1000;
  static final byte[] BODY = ("\"" + "x".repeat(254) + "\"").getBytes(UTF_8);

  static final String BATCH = "batch-";
  private static final AtomicLong NUMBERS = new AtomicLong();

  static Load of(int messages) {
    return new Load(messages, BATCHES, 0);
  }

  Sent next() {
    return numbered(NUMBERS.getAndIncrement());
  }

  Sent numbered(long number) {
    String batchNo =
        batches == NONE ? null : BATCH + (batches == OWN ? number : Math.floorMod(number, batches));
    return new Sent(Probe.PREFIX + number, batchNo, "");
  }

  static long batchNumber(Sent message) {
    return Long.parseLong(message.batchNo().substring(BATCH.length()));
  }

  /** Returns when the broker has confirmed them all. */
  void publish(Rig rig, Drainer drainer) throws Exception {
    try (Connection connection = rig.broker().connect()) {
      Channel channel = connection.createChannel();
      channel.confirmSelect();
      for (int i = 1; i <= messages; i++) {
        drainer.send(channel, next());
        if (i % 4000 == 0 || i == messages) {
          channel.waitForConfirmsOrDie();
        }
      }
    }
  }
}
