package io.baton.call;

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
import java.util.concurrent.TimeoutException;
import org.apache.camel.ExchangeTimedOutException;
import org.apache.camel.http.base.HttpOperationFailedException;
import org.apache.hc.client5.http.ConnectTimeoutException;
import org.apache.hc.client5.http.utils.DateUtils;
import org.apache.hc.core5.http.NoHttpResponseException;

/** Reads what kind of failure a handler's exception stands for, from it and its causes. */
final class FailureKinds {
  private static final List<Class<?>> UNREACHABLE =
      List.of(
          SocketException.class,
          UnknownHostException.class,
          NoHttpResponseException.class,
          ConnectTimeoutException.class,
          HttpConnectTimeoutException.class);

  /** What an open circuitBreaker throws. Its library is on the class path only if users add it. */
  private static final String OPEN_BREAKER =
      "io.github.resilience4j.circuitbreaker.CallNotPermittedException";

  private static final List<Class<?>> TIMEOUTS =
      List.of(
          TimeoutException.class,
          SocketTimeoutException.class,
          HttpTimeoutException.class,
          ExchangeTimedOutException.class);

  private FailureKinds() {}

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
            && (isAny(UNREACHABLE, cause) || cause.getClass().getName().equals(OPEN_BREAKER)));
  }

  private static boolean isAny(List<Class<?>> types, Throwable cause) {
    return types.stream().anyMatch(type -> type.isInstance(cause));
  }

  /** The wait that a 429 or a 503 asks for. Empty if it has no Retry-After that can be read. */
  static Optional<Duration> retryAfter(Throwable failure) {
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
