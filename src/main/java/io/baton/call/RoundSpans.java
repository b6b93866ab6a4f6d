package io.baton.call;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MICROSECONDS;

import io.baton.api.BatonMessage;
import io.baton.lane.Turn;
import io.baton.message.CallHeaders;
import io.baton.message.Ids;
import io.baton.route.endpoint.Failures;
import io.micrometer.tracing.Link;
import io.micrometer.tracing.Span;
import io.micrometer.tracing.Tracer;
import io.micrometer.tracing.propagation.Propagator;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.camel.Exchange;
import org.apache.camel.Message;
import org.jspecify.annotations.Nullable;

/**
 * A span for each call of a round. The spans are held until the round is over, since only then is
 * it known whether its transaction has committed, and only then may the ledger be asked.
 */
final class RoundSpans implements RoundTrace {
  /** OpenTelemetry keeps no more by default. */
  private static final int MAX_LINKS = 128;

  /** W3C Trace Context: the version, the trace, the span and the flags. */
  private static final Pattern TRACEPARENT =
      Pattern.compile("[0-9a-f]{2}-([0-9a-f]{32})-([0-9a-f]{16})-([0-9a-f]{2})(?:-.*)?");

  private record Running(Call call, Span span, Tracer.SpanInScope scope, Instant start) {}

  private record Ended(Running run, Instant end, @Nullable Throwable error) {}

  private final Tracer tracer;
  private final Propagator propagator;
  private final StoreTimes storeTimes;
  private final List<Ended> sampled = new ArrayList<>();
  private @Nullable Running running;

  RoundSpans(Tracer tracer, Propagator propagator, StoreTimes storeTimes) {
    this.tracer = tracer;
    this.propagator = propagator;
    this.storeTimes = storeTimes;
  }

  @Override
  public void begin(Call call, Exchange exchange) {
    Message message = exchange.getMessage();
    Instant start = Instant.now();
    Span span =
        (call.topic.takesLists() ? linkedTo(message) : childOf(message))
            .name("process " + call.topic.name())
            .kind(Span.Kind.CONSUMER)
            .startTimestamp(micros(start), MICROSECONDS)
            .start();
    describe(call, span);
    propagator.inject(span.context(), message, (to, name, value) -> message.setHeader(name, value));
    running = new Running(call, span, tracer.withSpan(span), start);
  }

  private Span.Builder childOf(Message message) {
    return propagator.extract(
        message, (from, name) -> from.getHeader(name) instanceof String text ? text : null);
  }

  /** A list's messages come from many traces, and a span can have only one parent. */
  private Span.Builder linkedTo(Message list) {
    Span.Builder span = tracer.spanBuilder().setNoParent();
    CallHeaders.itemsOf(list.getBody()).orElseThrow().stream()
        .map(BatonMessage::headers)
        .map(headers -> Objects.toString(headers.get("traceparent"), ""))
        .distinct()
        .map(TRACEPARENT::matcher)
        .filter(Matcher::matches)
        .limit(MAX_LINKS)
        .forEach(parent -> span.addLink(link(parent)));
    return span;
  }

  private Link link(Matcher parent) {
    return new Link(
        tracer
            .traceContextBuilder()
            .traceId(parent.group(1))
            .spanId(parent.group(2))
            .sampled((Integer.parseInt(parent.group(3), 16) & 1) == 1)
            .build());
  }

  private static void describe(Call call, Span span) {
    span.tag("messaging.system", "rabbitmq")
        .tag("messaging.operation.type", "process")
        .tag("messaging.destination.name", call.topic.name())
        .tag("baton.node", call.tenure.member().nodeId())
        .tag("baton.attempt", call.attempt());
    int count = Turn.count(call.turns);
    if (call.topic.takesLists()) {
      span.tag("messaging.batch.message_count", count);
    }
    if (count == 1) {
      Ids ids = call.turn.message().ids();
      span.tag("messaging.message.id", ids.msgId());
      if (ids.batchNo() != null) {
        span.tag("baton.batch_no", ids.batchNo());
      }
    }
    if (call.turn.hasFailed()) {
      span.tag("baton.failing_ms", call.turn.failingFor().toMillis());
    }
  }

  @Override
  public void end(@Nullable Throwable error) {
    Running run = requireNonNull(running);
    running = null;
    run.scope().close();
    if (error != null && DeliverySteps.isNoFailure(error)) {
      run.span().abandon(); // The handler was not reached, so this was no attempt.
    } else if (Boolean.TRUE.equals(run.span().context().sampled())) {
      sampled.add(new Ended(run, Instant.now(), error));
    } else {
      run.span().end();
    }
  }

  @Override
  public void report(@Nullable Outcome outcome) {
    if (running != null) {
      end(new IllegalStateException("The delivery broke off"));
    }
    boolean stands =
        outcome != null
            && (outcome.kind() == Outcome.Kind.HANDLED || outcome.kind() == Outcome.Kind.COMMITTED);
    for (Ended ended : sampled) {
      Running run = ended.run();
      Span span = run.span();
      storeTimes
          .of(run.call().turn.message())
          .map(stored -> Duration.between(stored, run.start()).toMillis())
          .ifPresent(wait -> span.tag("baton.wait_ms", Math.max(0, wait)));
      if (ended.error() == null) {
        span.tag("baton.outcome", stands ? "handled" : "uncommitted");
      } else {
        span.tag("baton.outcome", "failed").error(new CallFailed(ended.error()));
      }
      span.end(micros(ended.end()), MICROSECONDS);
    }
  }

  private static long micros(Instant time) {
    return ChronoUnit.MICROS.between(Instant.EPOCH, time);
  }

  /** A failure as the console shows it. Its own text and causes may hold a URI's password. */
  private static final class CallFailed extends RuntimeException {
    CallFailed(Throwable error) {
      super(Failures.describe(error), null, false, false);
    }
  }
}
