package io.baton.support;

import java.util.concurrent.RejectedExecutionException;
import java.util.regex.Pattern;
import org.apache.camel.AsyncProducer;
import org.apache.camel.CamelContext;
import org.apache.camel.Endpoint;
import org.apache.camel.Exchange;
import org.apache.camel.RuntimeCamelException;
import org.apache.camel.component.direct.DirectConsumerNotAvailableException;
import org.apache.camel.spi.AsyncProcessorAwaitManager;
import org.apache.camel.support.PluginHelper;

/** Sends exchanges to one endpoint and waits for them, without a template's cost for each call. */
public final class RouteClient {
  private final Endpoint endpoint;
  private final AsyncProducer producer;
  private final AsyncProcessorAwaitManager waiter;

  public RouteClient(CamelContext camel, String uri) {
    endpoint = camel.getEndpoint(uri);
    waiter = PluginHelper.getAsyncProcessorAwaitManager(camel);
    try {
      producer = endpoint.createAsyncProducer();
      camel.addService(producer, true, true);
    } catch (Exception e) {
      throw RuntimeCamelException.wrapRuntimeException(e);
    }
  }

  public Exchange newExchange() {
    return endpoint.createExchange();
  }

  /** Sends the exchange and waits. A failure is left on the exchange, and is not thrown. */
  public void send(Exchange exchange) {
    try {
      waiter.process(producer, exchange);
    } catch (RuntimeException e) {
      exchange.setException(e);
    }
  }

  public AsyncProducer producer() {
    return producer;
  }

  /** Whether the error only says that a route is stopped, which is no fault of the message. */
  public static boolean isStoppedRoute(Throwable error) {
    return Causes.find(error, DirectConsumerNotAvailableException.class)
            .filter(RouteClient::routeExists)
            .isPresent()
        || Causes.find(error, RejectedExecutionException.class)
            .filter(RouteClient::isCamelStopping)
            .isPresent();
  }

  /** A mistyped URI is a failure like any other. Camel names the endpoint only in the text. */
  private static boolean routeExists(DirectConsumerNotAvailableException error) {
    return error.getExchange().getContext().getRoutes().stream()
        .map(route -> Pattern.quote(route.getEndpoint().getEndpointBaseUri()) + "(\\?|\\. |$)")
        .anyMatch(uri -> Pattern.compile(uri).matcher(String.valueOf(error.getMessage())).find());
  }

  /** The object that Baton attached to an exchange for one of its own steps. */
  public static <T> T attached(Exchange exchange, Class<T> type) {
    Object value = exchange.getProperty(type.getName());
    if (value == null) {
      throw new IllegalStateException(
          "This Baton step works only in the route template that it comes with");
    }
    return type.cast(value);
  }

  /** Camel's rejection has no text. One from a user's own executor need not have any either. */
  private static boolean isCamelStopping(RejectedExecutionException error) {
    StackTraceElement[] trace = error.getStackTrace();
    return error.getMessage() == null
        && trace.length > 0
        && trace[0].getClassName().startsWith("org.apache.camel.");
  }

  public static <T> void attach(Exchange exchange, Class<T> type, T value) {
    exchange.setProperty(type.getName(), value);
  }
}
