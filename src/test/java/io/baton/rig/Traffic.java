package io.baton.rig;

import io.baton.demo.Resource;
import io.baton.demo.Sent;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** Publishes the next step of every order at a steady pace, until it is closed. */
public final class Traffic implements Resource {
  private static final int DUPLICATE_EVERY = 10;

  private final CountDownLatch closed = new CountDownLatch(1);
  private final CompletableFuture<Void> running;

  private Traffic(Consumer<List<Sent>> producer, int orders, Duration pace) {
    running =
        CompletableFuture.runAsync(
            () -> publish(producer, orders, pace), task -> new Thread(task, "traffic").start());
  }

  /** Starts traffic from the test's producer, with every tenth order's message sent twice. */
  public static Traffic start(Rig rig, int orders, Duration pace) {
    return start(rig, rig.producer()::publish, orders, pace);
  }

  /** The same traffic through another producer, which gets one step of all orders at a time. */
  public static Traffic start(Rig rig, Consumer<List<Sent>> producer, int orders, Duration pace) {
    return rig.scope().open(() -> new Traffic(producer, orders, pace));
  }

  private void publish(Consumer<List<Sent>> producer, int orders, Duration pace) {
    try {
      for (int step = 1; !closed.await(pace.toNanos(), TimeUnit.NANOSECONDS); step++) {
        producer.accept(Sent.withDuplicates(Sent.orders(orders, step, step), DUPLICATE_EVERY));
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** Returns once the last publish is confirmed, and throws if one failed. */
  @Override
  public void close() {
    closed.countDown();
    running.join();
  }
}
