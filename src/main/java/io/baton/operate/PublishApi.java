package io.baton.operate;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.springframework.http.HttpStatus.BAD_REQUEST;
import static org.springframework.http.HttpStatus.CONFLICT;
import static org.springframework.http.HttpStatus.PAYLOAD_TOO_LARGE;
import static org.springframework.http.HttpStatus.SERVICE_UNAVAILABLE;

import com.rabbitmq.client.AMQP.BasicProperties;
import io.baton.broker.ExchangePublisher;
import io.baton.config.Topic;
import io.baton.config.TopicSettings;
import io.baton.intake.Submitter;
import io.baton.ledger.Arrivals;
import io.baton.ledger.model.MessageState;
import io.baton.ledger.model.Payload;
import io.baton.message.Envelope;
import io.baton.message.Headers;
import io.baton.message.Ids;
import io.baton.message.Marks;
import io.baton.message.Unreadable;
import io.baton.runtime.RunningTopic;
import io.baton.support.Causes;
import io.baton.support.Deadline;
import io.baton.support.Scheduler;
import io.baton.support.Text;
import io.baton.support.Workers;
import jakarta.servlet.http.HttpServletRequest;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import org.springframework.core.task.support.TaskExecutorAdapter;
import org.springframework.dao.DataAccessException;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.context.request.async.WebAsyncTask;
import org.springframework.web.server.ResponseStatusException;

/** Turns an HTTP request into a message, for producers that have no AMQP client. */
@RestController
final class PublishApi {
  /** Matches the headers that belong to the request, or would steer the broker or Baton. */
  private static final Pattern NOT_THE_MESSAGES =
      Pattern.compile(
          "(?i)host|connection|keep-alive|te|trailer|transfer-encoding|upgrade|http2-settings|expect|content-(length|type|encoding)"
              + "|authorization|cookie|origin|referer|user-agent|accept(-.*)?|sec-.*|proxy-.*|forwarded|x-forwarded-.*|b?cc"
              + "|baton(Reason|Exchange|Redelivered|Replay|Stored(MsgID|BatchNo)|DiedIn|Element(Of|BatchNo|Time)?)");

  private static final Pattern ESCAPE = Pattern.compile("%(\\p{XDigit}{2})");

  /**
   * How many requests to one topic are read and published at once. Others wait without a thread.
   */
  private static final int AT_ONCE = 200;

  private static final Duration PATIENCE = Duration.ofSeconds(10);

  private final Uploads uploads = new Uploads();
  private final Map<String, Workers> workers = new ConcurrentHashMap<>();
  private final Lookup lookup;
  private final Scheduler scheduler;

  PublishApi(Lookup lookup, Scheduler scheduler) {
    this.lookup = lookup;
    this.scheduler = scheduler;
  }

  /** Waits for the body and the broker off the server's threads, which the health probes need. */
  @PostMapping("/api/topics/{topic}/messages")
  @ResponseStatus(HttpStatus.ACCEPTED)
  WebAsyncTask<ResponseEntity<Void>> publish(
      @PathVariable String topic, HttpServletRequest request) {
    RunningTopic running = lookup.running(topic);
    Uploads.requireFits(request.getContentLengthLong());
    BasicProperties properties = properties(request);
    Deadline late = Deadline.in(PATIENCE);
    Workers threads =
        workers.computeIfAbsent(
            topic, name -> new Workers(scheduler, running.topic().id("publish"), AT_ONCE));
    return new WebAsyncTask<>(
        -1L, // Each wait has its own limit.
        new TaskExecutorAdapter(threads),
        () -> {
          if (late.passed()) {
            throw new ResponseStatusException(
                SERVICE_UNAVAILABLE, "Too many messages are on their way. Try again.");
          }
          return uploads.read(
              request.getInputStream(),
              body -> {
                Envelope message = new Envelope(properties, body);
                refuseIfMeantAsCorrection(running, message);
                submit(running.submitter(), message);
                return ResponseEntity.accepted().build();
              });
        });
  }

  /** Another body under a dead message's id would be dropped, although 202 looks like success. */
  private static void refuseIfMeantAsCorrection(RunningTopic on, Envelope message) {
    Topic topic = on.topic();
    Long dead = on.health().inDeadQueue();
    if (dead == null
        || dead == 0
        || topic.hasLeader()
        || topic.settings().onConflict() != TopicSettings.OnConflict.DROP
        || on.ledger().outage().cause().isPresent()) {
      return;
    }
    List<String> id = topic.identity().idsOfDead(message).map(Ids::msgId).stream().toList();
    try {
      for (Arrivals.Known known : on.ledger().arrivals().known(id)) {
        if (known.state() == MessageState.DEAD
            && known.digest() != Payload.digest(message.body())) {
          throw new ResponseStatusException(
              CONFLICT,
              "A dead message has this msgID and another body, so this one would be dropped. Correct"
                  + " that one with PUT /message/body, and redrive it.");
        }
      }
    } catch (DataAccessException e) { // Publishing needs only the broker.
      LoggerFactory.getLogger(PublishApi.class).debug("Could not look for a dead message", e);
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
    return Headers.textOrBytes(bytes.getBytes(ISO_8859_1));
  }
}
