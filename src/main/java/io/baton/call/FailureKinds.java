package io.baton.call;

import io.baton.api.HopelessException;
import io.baton.api.RetryLaterException;
import io.baton.config.FailureList;
import io.baton.ledger.SqlErrors;
import io.baton.support.Causes;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.net.http.HttpConnectTimeoutException;
import java.net.http.HttpTimeoutException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeoutException;
import org.apache.camel.ExchangeTimedOutException;
import org.apache.camel.http.base.HttpOperationFailedException;
import org.apache.hc.client5.http.utils.DateUtils;

/** Reads what kind of failure a handler's exception stands for, from it and its causes. */
public final class FailureKinds {
  private static final List<Class<?>> UNREACHABLE =
      List.of(SocketException.class, UnknownHostException.class, HttpConnectTimeoutException.class);

  /**
   * The same from libraries that may be absent. The first is what an open circuitBreaker throws.
   */
  private static final Set<String> UNREACHABLE_BY_NAME =
      Set.of(
          "io.github.resilience4j.circuitbreaker.CallNotPermittedException",
          "org.apache.hc.core5.http.NoHttpResponseException",
          "org.apache.hc.client5.http.ConnectTimeoutException");

  private static final List<Class<?>> TIMEOUTS =
      List.of(
          TimeoutException.class,
          SocketTimeoutException.class,
          HttpTimeoutException.class,
          ExchangeTimedOutException.class);

  private FailureKinds() {}

  /** Whether no further attempt can help, by the topic's list or by the handler's own word. */
  public static boolean isHopeless(FailureList list, Throwable failure) {
    return isIn(list, failure) || Causes.find(failure, HopelessException.class).isPresent();
  }

  static boolean isIn(FailureList list, Throwable failure) {
    return (list.connect() && SqlErrors.isConnectionLost(failure))
        || Causes.of(failure).stream().anyMatch(cause -> names(list, cause));
  }

  private static boolean names(FailureList list, Throwable cause) {
    return (cause instanceof HttpOperationFailedException http
            && list.statuses().contains(http.getStatusCode()))
        || isAny(list.exceptions(), cause)
        || (list.timeout() && isAny(TIMEOUTS, cause))
        || (list.connect()
            && (isAny(UNREACHABLE, cause)
                || UNREACHABLE_BY_NAME.contains(cause.getClass().getName())));
  }

  private static boolean isAny(List<Class<?>> types, Throwable cause) {
    return types.stream().anyMatch(type -> type.isInstance(cause));
  }

  /** The wait that the handler asks for, or its service with a 429 or a 503. */
  public static Optional<Duration> retryAfter(Throwable failure) {
    return Causes.find(failure, RetryLaterException.class)
        .map(RetryLaterException::delay)
        .or(() -> retryAfterHeader(failure));
  }

  private static Optional<Duration> retryAfterHeader(Throwable failure) {
    return Causes.find(failure, HttpOperationFailedException.class)
        .filter(http -> http.getStatusCode() == 429 || http.getStatusCode() == 503)
        .map(HttpOperationFailedException::getResponseHeaders)
        .stream()
        .flatMap(headers -> headers.entrySet().stream())
        .filter(header -> header.getKey().equalsIgnoreCase("Retry-After"))
        .findAny()
        .flatMap(header -> secondsOrDate(header.getValue().strip()));
  }

  private static Optional<Duration> secondsOrDate(String value) {
    return value.matches("[0-9]{1,15}")
        ? Optional.of(Duration.ofSeconds(Long.parseLong(value)))
        : Optional.ofNullable(DateUtils.parseStandardDate(value))
            .map(date -> Duration.between(Instant.now(), date));
  }
}
