package io.baton.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** One request as the handler received it. */
public final class Call {
  private final Map<String, List<String>> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private final byte[] body;
  private final long arrivedNanos;

  public Call(Map<String, List<String>> headers, byte[] body, long arrivedNanos) {
    this.headers.putAll(headers);
    this.body = body.clone();
    this.arrivedNanos = arrivedNanos;
  }

  public String msgId() {
    return required("msgID");
  }

  public @Nullable String batchNo() {
    return header("batchNo");
  }

  public long position() {
    return Long.parseLong(required("batonPosition"));
  }

  public long epoch() {
    return Long.parseLong(required("batonEpoch"));
  }

  public String node() {
    return required("batonNode");
  }

  public int attempt() {
    return Integer.parseInt(required("batonAttempt"));
  }

  /** A header in any letter case, with its percent-encoding undone. */
  public @Nullable String header(String name) {
    List<String> values = headers.get(name);
    // URLDecoder is made for forms, where a plus stands for a space.
    return values == null ? null : URLDecoder.decode(values.get(0).replace("+", "%2B"), UTF_8);
  }

  public byte[] bytes() {
    return body.clone();
  }

  public String body() {
    return UTF_8.decode(ByteBuffer.wrap(body)).toString();
  }

  /** When the request came, on the clock of {@link System#nanoTime}. */
  public long arrivedNanos() {
    return arrivedNanos;
  }

  private String required(String name) {
    return Objects.requireNonNull(header(name), () -> "No " + name + " header in " + headers);
  }

  @Override
  public String toString() {
    return "%s (position %s, epoch %s, attempt %s on %s)"
        .formatted(
            header("msgID"),
            header("batonPosition"),
            header("batonEpoch"),
            header("batonAttempt"),
            header("batonNode"));
  }
}
