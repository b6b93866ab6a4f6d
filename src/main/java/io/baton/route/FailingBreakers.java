package io.baton.route;

import static java.util.Objects.requireNonNull;
import static org.apache.camel.ExchangePropertyKey.CIRCUIT_BREAKER_RESPONSE_FROM_FALLBACK;
import static org.apache.camel.ExchangePropertyKey.CIRCUIT_BREAKER_RESPONSE_REJECTED;
import static org.apache.camel.ExchangePropertyKey.CIRCUIT_BREAKER_RESPONSE_SUCCESSFUL_EXECUTION;

import io.baton.support.Deadline;
import org.apache.camel.AsyncCallback;
import org.apache.camel.Exchange;
import org.apache.camel.NamedNode;
import org.apache.camel.Processor;
import org.apache.camel.Route;
import org.apache.camel.processor.DefaultProcessorFactory;
import org.apache.camel.spi.IdAware;
import org.apache.camel.spi.RouteIdAware;
import org.apache.camel.support.processor.DelegateAsyncProcessor;
import org.jspecify.annotations.Nullable;

/**
 * Makes an open {@code circuitBreaker} fail a handler's call, where Camel skips its steps and goes
 * on. Resilience4j is the user's to add, so its classes are known here by name only.
 */
final class FailingBreakers extends DefaultProcessorFactory {
  private static final String PROCESSOR =
      "org.apache.camel.component.resilience4j.ResilienceProcessor";
  private static final String PACKAGE = "io.github.resilience4j.circuitbreaker.";

  @Override
  public @Nullable Processor createProcessor(Route route, NamedNode definition) throws Exception {
    Processor processor = super.createProcessor(route, definition);
    return processor != null && processor.getClass().getName().equals(PROCESSOR)
        ? new Breaker(processor)
        : processor;
  }

  private static final class Breaker extends DelegateAsyncProcessor
      implements IdAware, RouteIdAware {
    Breaker(Processor breaker) {
      super(breaker);
    }

    @Override
    public boolean process(Exchange exchange, AsyncCallback callback) {
      if (exchange.getProperty(Deadline.PROPERTY) == null) {
        return super.process(exchange, callback);
      }
      exchange.removeProperty(CIRCUIT_BREAKER_RESPONSE_REJECTED); // An earlier breaker's.
      return super.process(
          exchange,
          sync -> {
            if (exchange.getException() == null && wasSkipped(exchange)) {
              exchange.setException(notPermitted());
            }
            callback.done(sync);
          });
    }

    /** An inner breaker whose failure was caught leaves its mark too, beside a success. */
    private static boolean wasSkipped(Exchange exchange) {
      return exchange.getProperty(CIRCUIT_BREAKER_RESPONSE_REJECTED, false, Boolean.class)
          && !exchange.getProperty(
              CIRCUIT_BREAKER_RESPONSE_SUCCESSFUL_EXECUTION, false, Boolean.class)
          && !exchange.getProperty(CIRCUIT_BREAKER_RESPONSE_FROM_FALLBACK, false, Boolean.class);
    }

    private Throwable notPermitted() {
      try {
        Class<?> type = getProcessor().getClass();
        Object breaker = type.getMethod("getCircuitBreaker").invoke(getProcessor());
        ClassLoader loader = type.getClassLoader();
        return (Throwable)
            requireNonNull(
                loader
                    .loadClass(PACKAGE + "CallNotPermittedException")
                    .getMethod(
                        "createCallNotPermittedException",
                        loader.loadClass(PACKAGE + "CircuitBreaker"))
                    .invoke(null, breaker));
      } catch (ReflectiveOperationException e) {
        return new IllegalStateException("The circuitBreaker " + getId() + " is open", e);
      }
    }

    @Override
    public String getId() {
      return ((IdAware) getProcessor()).getId();
    }

    @Override
    public void setId(String id) {
      ((IdAware) getProcessor()).setId(id);
    }

    @Override
    public String getRouteId() {
      return ((RouteIdAware) getProcessor()).getRouteId();
    }

    @Override
    public void setRouteId(String id) {
      ((RouteIdAware) getProcessor()).setRouteId(id);
    }
  }
}
