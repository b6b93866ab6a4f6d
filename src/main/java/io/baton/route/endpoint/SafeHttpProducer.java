package io.baton.route.endpoint;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.baton.api.BatonMessage;
import io.baton.message.CallHeaders;
import io.baton.route.CallScope;
import io.baton.support.Deadline;
import io.baton.support.Secrets;
import java.io.IOException;
import java.io.InputStream;
import java.net.SocketTimeoutException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import org.apache.camel.CamelExchangeException;
import org.apache.camel.Exchange;
import org.apache.camel.Message;
import org.apache.camel.component.http.HttpEndpoint;
import org.apache.camel.component.http.HttpProducer;
import org.apache.camel.http.base.HttpOperationFailedException;
import org.apache.camel.spi.HeaderFilterStrategy;
import org.apache.camel.support.GZIPHelper;
import org.apache.hc.client5.http.classic.methods.HttpPost;
import org.apache.hc.client5.http.classic.methods.HttpUriRequest;
import org.apache.hc.client5.http.classic.methods.HttpUriRequestBase;
import org.apache.hc.client5.http.config.Configurable;
import org.apache.hc.client5.http.config.RequestConfig;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.ContentType;
import org.apache.hc.core5.http.HttpEntity;
import org.apache.hc.core5.http.HttpException;
import org.apache.hc.core5.http.HttpHost;
import org.apache.hc.core5.http.io.HttpClientResponseHandler;
import org.apache.hc.core5.http.io.entity.ByteArrayEntity;
import org.apache.hc.core5.http.io.entity.EntityUtils;
import org.apache.hc.core5.util.Timeout;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Delivers a message over HTTP. An exchange that is no delivery gets Camel's own behaviour. */
final class SafeHttpProducer extends HttpProducer {
  static final String RESPONSE_HEADERS = "batonResponseHeaders";
  static final int MAX_RESPONSE_BYTES = 1 << 20;

  private static final Logger LOG = LoggerFactory.getLogger(SafeHttpProducer.class);
  private static final long CAMELS_SO_TIMEOUT = 180_000;

  private final SafeHttpEndpoint owner;
  private final ScheduledExecutorService deadlines;

  SafeHttpProducer(
      SafeHttpEndpoint owner, HttpEndpoint endpoint, ScheduledExecutorService deadlines) {
    super(endpoint);
    this.owner = owner;
    this.deadlines = deadlines;
  }

  @Override
  protected void doStart() throws Exception {
    owner.open(this);
    super.doStart();
  }

  @Override
  protected void doStop() throws Exception {
    super.doStop();
    owner.release(this);
  }

  private static boolean isDelivery(Exchange exchange) {
    return exchange.getProperty(Deadline.PROPERTY) != null;
  }

  @Override
  public void process(Exchange exchange) throws Exception {
    if (!isDelivery(exchange)) {
      super.process(exchange);
      return;
    }
    // Camel works on a copy, so that neither the encoded headers nor the answer's reach the route.
    Exchange call = exchange.copy();
    call.getMessage().setHeaders(RequestHeaders.of(exchange));
    super.process(call);

    Message answer = call.getMessage();
    Message message = exchange.getMessage();
    message.setBody(answer.getBody());
    message.setHeader(Exchange.HTTP_RESPONSE_CODE, answer.getHeader(Exchange.HTTP_RESPONSE_CODE));
    exchange.setProperty(Exchange.CHARSET_NAME, call.getProperty(Exchange.CHARSET_NAME));
    exchange.setProperty(RESPONSE_HEADERS, call.getProperty(RESPONSE_HEADERS));
  }

  @Override
  protected HttpUriRequest createMethod(Exchange exchange) throws Exception {
    HttpUriRequest request = super.createMethod(exchange);
    if (!isDelivery(exchange)) {
      return request;
    }
    Message message = exchange.getMessage();
    boolean chosen =
        getEndpoint().getHttpMethod() != null
            || (!getEndpoint().isSkipControlHeaders()
                && message.getHeader(Exchange.HTTP_METHOD) != null);
    if (!chosen && !(request instanceof HttpPost)) {
      request = new HttpPost(request.getUri());
      request.setEntity(createRequestEntity(exchange));
    }
    // The type is passed on as written, since Camel's parser throws on an unknown charset.
    String type = message.getHeader(Exchange.CONTENT_TYPE, String.class);
    if (type != null && request.getEntity() != null && isRaw(message)) {
      request.setHeader(Exchange.CONTENT_TYPE, type);
    }
    return request;
  }

  @Override
  protected HttpEntity createRequestEntity(Exchange exchange) throws CamelExchangeException {
    Optional<List<BatonMessage>> items = CallHeaders.itemsOf(exchange.getMessage().getBody());
    CallScope scope = CallScope.of(exchange);
    if (items.isPresent() && scope != null && scope.topic().takesLists()) {
      return entityOf(items.get(), exchange);
    }
    if (!isDelivery(exchange) || !isRaw(exchange.getMessage())) {
      return super.createRequestEntity(exchange);
    }
    // Camel would take "Content-Encoding: gzip" as an order, and compress a second time.
    return new ByteArrayEntity(
        exchange.getMessage().getBody() instanceof byte[] bytes ? bytes : new byte[0], null);
  }

  private HttpEntity entityOf(List<BatonMessage> items, Exchange exchange)
      throws CamelExchangeException {
    HeaderFilterStrategy camels = getEndpoint().getHeaderFilterStrategy();
    Map<String, Boolean> byName = new HashMap<>();
    byName.put(Exchange.CONTENT_TYPE, false); // Camel filters it only to set it by itself.
    try {
      return new ItemsEntity(
          items,
          (name, value) ->
              byName.computeIfAbsent(
                  name,
                  first ->
                      RequestHeaders.isControl(name)
                          || camels.applyFilterToCamelHeaders(name, value, exchange)));
    } catch (IOException e) {
      throw new CamelExchangeException("The messages cannot be written as JSON", exchange, e);
    }
  }

  private boolean isRaw(Message message) {
    Object body = message.getBody();
    return !getEndpoint().isMultipartUpload() && (body == null || body instanceof byte[]);
  }

  @Override
  protected <T> T executeMethod(
      Exchange exchange, HttpHost host, HttpUriRequest request, HttpClientResponseHandler<T> then)
      throws IOException, HttpException {
    if (!isDelivery(exchange)) {
      return super.executeMethod(exchange, host, request, then);
    }
    long deadline = exchange.getProperty(Deadline.PROPERTY, Long.class);
    long left = deadline - System.nanoTime();
    if (left <= 0) {
      throw timeout(host);
    }
    setTimeouts(request, left);
    // A socket ignores interrupts, and an answer that trickles in never trips a socket timeout.
    Future<?> abort = deadlines.schedule(request::abort, left, NANOSECONDS);
    try {
      return super.executeMethod(
          exchange, host, request, response -> then.handleResponse(buffer(request, response)));
    } catch (IOException | IllegalStateException e) {
      if (deadline - System.nanoTime() <= 0) {
        throw timeout(host);
      }
      throw e;
    } finally {
      abort.cancel(false);
    }
  }

  /**
   * Camel's three minutes for an answer must not cut a longer timeout short. Connecting gets half
   * of the time, so that a host which drops packets is told from a slow answer.
   */
  @SuppressWarnings("deprecation") // Nothing else sets one request's time to connect.
  private void setTimeouts(HttpUriRequest request, long nanosLeft) {
    if (getHttpClient() instanceof Configurable client
        && request instanceof HttpUriRequestBase base) {
      RequestConfig given = client.getConfig();
      RequestConfig.Builder config = RequestConfig.copy(given);
      if (getEndpoint().getSoTimeout() == CAMELS_SO_TIMEOUT && given.getResponseTimeout() == null) {
        config.setResponseTimeout(Timeout.DISABLED);
      }
      Timeout half = Timeout.ofMilliseconds(1 + NANOSECONDS.toMillis(nanosLeft) / 2);
      Timeout own = given.getConnectTimeout();
      if (own == null || own.isDisabled() || own.compareTo(half) > 0) {
        config.setConnectTimeout(half);
      }
      base.setConfig(config.build());
    }
  }

  private static SocketTimeoutException timeout(HttpHost host) {
    return new SocketTimeoutException(host + " did not answer within the topic's timeout");
  }

  /** Reads at most one byte past the limit, and hangs up on the rest. */
  private static ClassicHttpResponse buffer(HttpUriRequest request, ClassicHttpResponse response)
      throws IOException {
    HttpEntity entity = response.getEntity();
    if (entity == null) {
      return response;
    }
    boolean complete = false;
    try {
      InputStream in = GZIPHelper.uncompressGzip(entity.getContentEncoding(), entity.getContent());
      byte[] bytes = in.readNBytes(MAX_RESPONSE_BYTES + 1);
      complete = bytes.length <= MAX_RESPONSE_BYTES;
      response.setEntity(
          new ByteArrayEntity(bytes, ContentType.parseLenient(entity.getContentType())));
      return response;
    } finally {
      if (!complete) {
        request.abort();
      }
    }
  }

  @Override
  protected void populateResponse(
      Exchange exchange,
      HttpUriRequest request,
      ClassicHttpResponse response,
      HeaderFilterStrategy strategy,
      int status)
      throws IOException, ClassNotFoundException {
    if (!isDelivery(exchange)) {
      super.populateResponse(exchange, request, response, strategy, status);
      return;
    }
    exchange.getMessage().getHeaders().clear(); // Camel would filter and copy them, for nobody.
    super.populateResponse(exchange, request, response, strategy, status);
    Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    headers.putAll(extractResponseHeaders(response.getHeaders()));
    exchange.setProperty(RESPONSE_HEADERS, headers);
    // The work is done, so a failure would repeat it. Part of a body could pass for the whole.
    if (exchange.getMessage().getBody() instanceof byte[] body
        && body.length > MAX_RESPONSE_BYTES) {
      LOG.warn("Dropped the body of an answer over 1 MiB from {}", request.getAuthority());
      exchange.getMessage().setBody(null);
    }
  }

  @Override
  protected @Nullable Object extractResponseBody(
      ClassicHttpResponse response, Exchange exchange, boolean ignore)
      throws IOException, ClassNotFoundException {
    if (!isDelivery(exchange)) {
      return super.extractResponseBody(response, exchange, ignore);
    }
    HttpEntity entity = response.getEntity();
    return ignore || entity == null ? null : EntityUtils.toByteArray(entity);
  }

  @Override
  protected Exception populateHttpOperationFailedException(
      Exchange exchange, HttpUriRequest request, ClassicHttpResponse response, int status)
      throws IOException, ClassNotFoundException {
    Exception failure =
        super.populateHttpOperationFailedException(exchange, request, response, status);
    if (!(failure instanceof HttpOperationFailedException http)) {
      return failure;
    }
    return new HttpOperationFailedException(
        Secrets.mask(http.getUri()),
        status,
        http.getStatusText(),
        http.hasRedirectLocation() ? Secrets.mask(http.getRedirectLocation()) : null,
        http.getResponseHeaders(),
        http.getResponseBody());
  }
}
