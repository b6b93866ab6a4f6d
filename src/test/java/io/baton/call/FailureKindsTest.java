package io.baton.call;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.config.FailureList;
import io.baton.config.Topic;
import io.baton.rig.Topics;
import java.io.IOException;
import java.net.ConnectException;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.sql.SQLException;
import java.time.Duration;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;
import org.apache.camel.http.base.HttpOperationFailedException;
import org.apache.hc.client5.http.ConnectTimeoutException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Which failures the settings name, and what Retry-After asks for. */
class FailureKindsTest {
  private static final Topic DEFAULTS = Topics.with();

  private static Throwable http(int status, String retryAfter) {
    return new IllegalStateException(
        new HttpOperationFailedException(
            "/", status, "", null, Map.of("retry-after", retryAfter), ""));
  }

  private static IntStream statusesIn(FailureList list) {
    return IntStream.range(300, 600).filter(status -> FailureKinds.isIn(list, http(status, "")));
  }

  @Test
  void theDefaultsNameTheseStatuses() {
    assertThat(statusesIn(DEFAULTS.hopeless())).containsExactly(400, 413, 415, 422);
    assertThat(statusesIn(DEFAULTS.outageFailures())).containsExactly(429, 502, 503, 504);
    assertThat(statusesIn(Topics.with("hopeless=404, 409").hopeless())).containsExactly(404, 409);
    assertThat(statusesIn(Topics.with("hopeless=none").hopeless())).isEmpty();
  }

  @Test
  void connectIsAServiceThatCannotBeReachedAndNotASlowOne() {
    FailureList list = DEFAULTS.outageFailures();
    assertThat(
            List.of(
                new ConnectException(),
                new UnknownHostException(),
                new ConnectTimeoutException(""),
                new SQLException("", "08001")))
        .allMatch(cause -> FailureKinds.isIn(list, new IllegalStateException(cause)));
    assertThat(
            List.of(
                new SocketTimeoutException(),
                new TimeoutException(),
                new IOException(),
                new SQLException("", "23505")))
        .noneMatch(cause -> FailureKinds.isIn(list, cause));
    assertThat(List.of(new SocketTimeoutException(), new TimeoutException()))
        .allMatch(
            cause ->
                FailureKinds.isIn(Topics.with("outage.failures=timeout").outageFailures(), cause));
  }

  @Test
  void aClassNamesItsSubclassesAmongAllCauses() {
    FailureList list = Topics.with("hopeless=java.lang.IllegalArgumentException").hopeless();
    assertThat(FailureKinds.isIn(list, new IOException(new NumberFormatException()))).isTrue();
    assertThat(FailureKinds.isIn(list, new IllegalStateException())).isFalse();
  }

  @Test
  void retryAfterIsSecondsOrADate() {
    assertThat(FailureKinds.retryAfter(http(429, " 10 "))).contains(Duration.ofSeconds(10));
    String inAnHour =
        DateTimeFormatter.ofPattern("EEE, dd MMM yyyy HH:mm:ss 'GMT'", Locale.US)
            .format(ZonedDateTime.now(ZoneOffset.UTC).plusHours(1));
    assertThat(FailureKinds.retryAfter(http(503, inAnHour)).orElseThrow())
        .isBetween(Duration.ofMinutes(55), Duration.ofHours(1));
    assertThat(FailureKinds.retryAfter(http(500, "10"))).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "soon", "-1", "1.5", "99999999999999999999"})
  void anUnreadableRetryAfterIsNone(String value) {
    assertThat(FailureKinds.retryAfter(http(429, value))).isEmpty();
  }
}
