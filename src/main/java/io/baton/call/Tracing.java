package io.baton.call;

import io.baton.ledger.Ledger;
import io.micrometer.tracing.Tracer;
import io.micrometer.tracing.propagation.Propagator;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;

/** Where the calls' spans go. Use it only if Micrometer Tracing is on the class path. */
public record Tracing(Tracer tracer, Propagator propagator) {
  /** Null if the application has no tracer. */
  public static @Nullable Tracing from(BeanFactory beans) {
    Tracer tracer = beans.getBeanProvider(Tracer.class).getIfUnique();
    Propagator propagator = beans.getBeanProvider(Propagator.class).getIfUnique();
    return tracer == null || propagator == null ? null : new Tracing(tracer, propagator);
  }

  Supplier<RoundTrace> of(Ledger ledger) {
    StoreTimes storeTimes = new StoreTimes(ledger);
    return () -> new RoundSpans(tracer, propagator, storeTimes);
  }
}
