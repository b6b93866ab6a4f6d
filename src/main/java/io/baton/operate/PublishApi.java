package io.baton.operate;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.springframework.http.HttpStatus.BAD_REQUEST;
import static org.springframework.http.HttpStatus.PAYLOAD_TOO_LARGE;
import static org.springframework.http.HttpStatus.SERVICE_UNAVAILABLE;

import com.rabbitmq.client.AMQP.BasicProperties;
import io.baton.broker.ExchangePublisher;
import io.baton.intake.Submitter;
import io.baton.message.Envelope;
import io.baton.message.Headers;
import io.baton.message.Ids;
import io.baton.message.Limits;
import io.baton.message.Marks;
import io.baton.message.Unreadable;
import io.baton.support.Causes;
import io.baton.support.Text;
import jakarta.servlet.http.HttpServletRequest;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

/** Turns an HTTP request into a message, for producers that have no AMQP client. */
@RestController
final class PublishApi {
  /** Matches the headers that belong to the request, or would steer the broker or Baton. */
  private static final Pattern NOT_THE_MESSAGES =
      Pattern.compile(
          "(?i)host|connection|keep-alive|te|trailer|transfer-encoding|upgrade|http2-settings|expect|content-(length|type|encoding)"
              + "|authorization|cookie|origin|referer|user-agent|accept(-.*)?|sec-.*|proxy-.*|forwarded|x-forwarded-.*|b?cc"
              + "|baton(Reason|Exchange|Redelivered|Stored(MsgID|BatchNo)|DiedIn|Element(Of|BatchNo|Time)?)");

  private static final Pattern ESCAPE = Pattern.compile("%(\\p{XDigit}{2})");

  /** Bodies this small need no reservation, so they never wait behind a slow upload. */
  private static final int SMALL_BYTES = 32 << 10;

  /** Larger bodies in memory at once, in bytes. One of unknown length counts as the largest. */
  private final Semaphore memory = new Semaphore(Limits.BODY_BYTES, true);

  private final Operations operations;

  PublishApi(Operations operations) {
    this.operations = operations;
  }

  @PostMapping("/api/topics/{topic}/messages")
  @ResponseStatus(HttpStatus.ACCEPTED)
  void publish(@PathVariable String topic, HttpServletRequest request)
      throws IOException, InterruptedException {
    Submitter submitter = operations.running(topic).submitter();
    long length = request.getContentLengthLong();
    requireFits(length);
    BasicProperties properties = properties(request);
    InputStream in = new BufferedInputStream(request.getInputStream());
    in.mark(SMALL_BYTES + 1);
    byte[] start = in.readNBytes(SMALL_BYTES + 1);
    if (start.length <= SMALL_BYTES) {
      submit(submitter, new Envelope(properties, start));
      return;
    }
    in.reset();
    int reserved = length < 0 ? Limits.BODY_BYTES : (int) length;
    if (!memory.tryAcquire(reserved, 10, SECONDS)) {
      throw new ResponseStatusException(
          SERVICE_UNAVAILABLE, "Too many large messages are on their way. Try again.");
    }
    try {
      byte[] body = in.readNBytes(reserved);
      requireFits(in.read() < 0 ? body.length : body.length + 1L);
      submit(submitter, new Envelope(properties, body));
    } finally {
      memory.release(reserved);
    }
  }

  private static void requireFits(long bytes) {
    if (bytes > Limits.BODY_BYTES) {
      throw new ResponseStatusException(
          PAYLOAD_TOO_LARGE, "A body can have " + Limits.BODY_BYTES + " bytes at most.");
    }
  }

  private static void submit(Submitter submitter, Envelope message) {
    try {
      submitter.submit(message);
    } catch (Exception e) {
      if (Causes.find(e, Unreadable.class).isPresent()) {
        throw new ResponseStatusException(BAD_REQUEST, Causes.root(e).getMessage());
      }
      boolean tooLarge = Causes.find(e, ExchangePublisher.TooLarge.class).isPresent();
      throw new ResponseStatusException(
          tooLarge ? PAYLOAD_TOO_LARGE : SERVICE_UNAVAILABLE,
          "The message was not confirmed: " + Text.cause(e));
    }
  }

  private static BasicProperties properties(HttpServletRequest request) {
    Map<String, Object> headers = new HashMap<>();
    for (String name : Collections.list(request.getHeaderNames())) {
      if (!NOT_THE_MESSAGES.matcher(name).matches()) {
        List<Object> values =
            Collections.list(request.getHeaders(name)).stream()
                .distinct()
                .map(PublishApi::decode)
                .toList();
        // The server has lower-cased the names.
        String spelling =
            Stream.of(Ids.MSG_ID, Ids.BATCH_NO, Marks.ROUTING_KEY)
                .filter(name::equalsIgnoreCase)
                .findAny()
                .orElse(name);
        headers.put(fits(spelling), values.size() == 1 ? values.get(0) : values);
      }
    }
    return new BasicProperties.Builder()
        .contentType(fits(request.getHeader("Content-Type")))
        .contentEncoding(fits(request.getHeader("Content-Encoding")))
        .deliveryMode(2)
        .headers(headers)
        .build();
  }

  private static @Nullable String fits(@Nullable String shortText) {
    if (shortText != null && shortText.getBytes(UTF_8).length > 255) {
      throw new ResponseStatusException(
          BAD_REQUEST,
          "A header's name, Content-Type and Content-Encoding can have 255 bytes at most.");
    }
    return shortText;
  }

  /** Takes UTF-8, percent-encoded or not. The server has read each byte as one character. */
  private static Object decode(String value) {
    String bytes =
        ESCAPE
            .matcher(value)
            .replaceAll(
                escape ->
                    Matcher.quoteReplacement(
                        Character.toString(Integer.parseInt(escape.group(1), 16))));
    return Headers.textOrBytes(bytes.getBytes(StandardCharsets.ISO_8859_1));
  }
}
