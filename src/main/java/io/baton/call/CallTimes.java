package io.baton.call;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.baton.config.Topic;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** How many calls a topic's handler has had on this node, and how long they took. */
public record CallTimes(Timer handled, Timer failed) {
  public static CallTimes of(Topic topic, MeterRegistry registry) {
    return new CallTimes(timer(topic, "handled", registry), timer(topic, "failed", registry));
  }

  private static Timer timer(Topic topic, String outcome, MeterRegistry registry) {
    return Timer.builder("baton.call")
        .description("Calls of the handler on this node")
        .tags("topic", topic.name(), "outcome", outcome)
        .serviceLevelObjectives(
            LongStream.of(1, 5, 10, 25, 50, 100, 250, 500, 1000, 2500, 10_000, 30_000)
                .mapToObj(Duration::ofMillis)
                .toArray(Duration[]::new))
        .register(registry);
  }

  void record(long startNanos, @Nullable Throwable error) {
    if (error == null || !DeliverySteps.isNoFailure(error)) {
      (error == null ? handled : failed).record(System.nanoTime() - startNanos, NANOSECONDS);
    }
  }
}
