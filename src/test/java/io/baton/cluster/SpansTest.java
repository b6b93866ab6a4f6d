package io.baton.cluster;

import static io.baton.rig.Eventually.await;
import static io.opentelemetry.api.common.AttributeKey.longKey;
import static io.opentelemetry.api.common.AttributeKey.stringKey;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.rabbitmq.client.AMQP.BasicProperties;
import io.baton.call.Tracing;
import io.baton.lane.Announcement;
import io.baton.lane.FakeTenure;
import io.baton.ledger.Arrivals;
import io.baton.ledger.Arrivals.Arrival;
import io.baton.ledger.model.IntakeCounts;
import io.baton.ledger.model.Numbering;
import io.baton.ledger.model.Payload;
import io.baton.message.Envelope;
import io.baton.message.Ids;
import io.baton.rig.CoreFixture;
import io.micrometer.tracing.otel.bridge.OtelCurrentTraceContext;
import io.micrometer.tracing.otel.bridge.OtelPropagator;
import io.micrometer.tracing.otel.bridge.OtelTracer;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.api.trace.propagation.W3CTraceContextPropagator;
import io.opentelemetry.context.propagation.ContextPropagators;
import io.opentelemetry.sdk.common.CompletableResultCode;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import io.opentelemetry.sdk.trace.data.SpanData;
import io.opentelemetry.sdk.trace.export.SimpleSpanProcessor;
import io.opentelemetry.sdk.trace.export.SpanExporter;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.apache.camel.Processor;
import org.junit.jupiter.api.Test;

/** The spans of lists, transactions and odd headers. ObservingIT has the way to a collector. */
class SpansTest extends CoreFixture implements SpanExporter {
  private final List<SpanData> spans = new CopyOnWriteArrayList<>();
  private final List<Object> parentsSeen = new CopyOnWriteArrayList<>();
  private final Processor noteParent =
      call -> parentsSeen.add(call.getMessage().getHeader("traceparent"));

  SpansTest() {
    Tracer tracer =
        SdkTracerProvider.builder()
            .addSpanProcessor(SimpleSpanProcessor.create(this))
            .build()
            .get("test");
    tracing =
        new Tracing(
            new OtelTracer(tracer, new OtelCurrentTraceContext(), event -> {}),
            new OtelPropagator(
                ContextPropagators.create(W3CTraceContextPropagator.getInstance()), tracer));
  }

  @Test
  void aListHasOneSpanThatLinksToItsFirstTraces() throws Exception {
    List<Object> parents = new ArrayList<>(List.of("nonsense", parent(1, "01")));
    IntStream.rangeClosed(1, 200).forEach(trace -> parents.add(parent(trace, "01")));

    handle(parents, noteParent, "per-call=500");

    assertThat(spans).hasSize(1);
    SpanData span = spans.get(0);
    assertThat(span.getParentSpanContext().isValid()).isFalse();
    assertThat(span.getAttributes().get(longKey("messaging.batch.message_count"))).isEqualTo(202);
    assertThat(span.getTotalRecordedLinks()).isEqualTo(128);
    assertThat(span.getLinks())
        .extracting(link -> link.getSpanContext().getTraceId())
        .isEqualTo(IntStream.rangeClosed(1, 128).mapToObj("%032x"::formatted).toList());
    assertThat(parentsSeen).containsExactly(asParent(span));
  }

  @Test
  void aCallThatItsTransactionTakesBackIsNotShownAsHandled() throws Exception {
    handle(
        List.of(parent(1, "01"), parent(2, "01")),
        call -> {
          if (calls.size() == 2) {
            throw new IllegalStateException("No http://me:secret@shop/");
          }
        },
        "transactional=true",
        "per-transaction=10");

    assertThat(spans)
        .extracting(span -> text(span, "messaging.message.id"), span -> text(span, "baton.outcome"))
        .containsExactly(
            tuple("a1", "uncommitted"),
            tuple("a2", "failed"),
            tuple("a1", "handled"),
            tuple("a2", "handled"));
    assertThat(spans).allMatch(span -> span.getAttributes().get(longKey("baton.wait_ms")) != null);
    assertThat(spans.get(1).toString()).contains("No http://").doesNotContain("secret");
  }

  @Test
  void aHeaderThatIsNoParentBeginsATraceOfItsOwn() throws Exception {
    handle(List.of(parent(1, "01"), "00-nonsense", 7, new byte[] {-1}), noteParent);

    assertThat(spans).extracting(SpanData::getTraceId).hasSize(4).doesNotHaveDuplicates();
    assertThat(spans.subList(1, 4)).noneMatch(span -> span.getParentSpanContext().isValid());
    assertThat(parentsSeen).isEqualTo(spans.stream().map(SpansTest::asParent).toList());
  }

  @Test
  void theProducerDecidesWhatIsSampledAndTheHandlerRunsInTheSpan() throws Exception {
    List<String> current = new CopyOnWriteArrayList<>();
    handle(
        List.of(parent(1, "00"), parent(2, "01")),
        call -> {
          noteParent.process(call);
          current.add(Span.current().getSpanContext().getSpanId());
        });

    assertThat(spans).extracting(SpanData::getTraceId).containsExactly("%032x".formatted(2));
    assertThat(parentsSeen.get(0)).isEqualTo("00-%032x-%s-00".formatted(1, current.get(0)));
    assertThat(current.get(1)).isEqualTo(spans.get(0).getSpanId());
  }

  /** Messages a1 and up, one for each value of traceparent. All wait before the first call. */
  private void handle(List<Object> parents, Processor handler, String... settings)
      throws Exception {
    FakeTenure tenure =
        new FakeTenure(ledger.roster().join("self", "10.0.0.9", "self", 2).orElseThrow());
    List<String> all = new ArrayList<>(List.of(settings));
    all.add("concurrency=1");
    Engine engine =
        closeAfterwards(engines(handler, all.toArray(String[]::new)).factory().start(tenure));
    closeAfterwards(tenure::end);
    List<Arrival> group = new ArrayList<>();
    for (Object parent : parents) {
      var properties = new BasicProperties.Builder().headers(Map.of("traceparent", parent)).build();
      Payload payload = Payload.of(new Envelope(properties, new byte[0]));
      group.add(new Arrival(new Ids("a" + (group.size() + 1), "a"), payload, false, null));
    }
    Arrivals.Term term = ledger.arrivals().beginTerm();
    var stored = ledger.arrivals().store(term, group, Numbering.OFF, IntakeCounts.NONE);
    Engine.Share share =
        engine
            .claim(Announcement.of(term.next().group(), stored.orElseThrow().stored()))
            .orElseThrow();
    tenure.setFresh(false);
    share.offerOwned();
    tenure.setFresh(true);
    awaitHandled("a" + parents.size());
    await().until(() -> spans.stream().anyMatch(span -> isLast(span, parents.size())));
  }

  private static boolean isLast(SpanData span, int count) {
    String msgId = text(span, "messaging.message.id");
    return "handled".equals(text(span, "baton.outcome"))
        && (msgId == null || msgId.equals("a" + count));
  }

  private static String parent(int trace, String flags) {
    return "00-%032x-%016x-%s".formatted(trace, trace, flags);
  }

  private static String asParent(SpanData span) {
    return "00-" + span.getTraceId() + "-" + span.getSpanId() + "-01";
  }

  private static String text(SpanData span, String attribute) {
    return span.getAttributes().get(stringKey(attribute));
  }

  @Override
  public CompletableResultCode export(Collection<SpanData> ended) {
    spans.addAll(ended);
    return flush();
  }

  @Override
  public CompletableResultCode flush() {
    return CompletableResultCode.ofSuccess();
  }

  @Override
  public CompletableResultCode shutdown() {
    return flush();
  }
}
