package io.baton.route.endpoint;

import java.util.Map;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import org.apache.camel.Endpoint;
import org.apache.camel.component.http.HttpComponent;
import org.apache.camel.component.http.HttpEndpoint;
import org.apache.camel.spi.annotations.Component;
import org.apache.camel.util.concurrent.CamelThreadFactory;
import org.apache.hc.client5.http.config.ConnectionConfig;
import org.apache.hc.client5.http.impl.classic.HttpClientBuilder;
import org.apache.hc.client5.http.impl.io.PoolingHttpClientConnectionManager;
import org.apache.hc.core5.util.TimeValue;

/** camel-http with a client that sends each request once, and keeps nothing between messages. */
@Component("http,https")
final class SafeHttpComponent extends HttpComponent {
  /** No limit in effect: the topics' concurrency bounds the calls, and none should queue here. */
  private static final int CONNECTIONS = 65_535;

  /** The check blocks for a millisecond, so a connection in steady use goes without it. */
  private static final TimeValue CHECK_AFTER_IDLE = TimeValue.ofMilliseconds(10);

  private final ScheduledThreadPoolExecutor deadlines =
      new ScheduledThreadPoolExecutor(1, new CamelThreadFactory("#name#", "baton.deadlines", true));

  /** Spares the caller from loading this class until it is called. */
  static org.apache.camel.Component create() {
    return new SafeHttpComponent();
  }

  SafeHttpComponent() {
    // Nearly every call ends in time, and its task would hold the request until the deadline.
    deadlines.setRemoveOnCancelPolicy(true);
  }

  @Override
  protected Endpoint createEndpoint(String uri, String remaining, Map<String, Object> parameters)
      throws Exception {
    parameters.putIfAbsent("connectionsPerRoute", CONNECTIONS);
    parameters.putIfAbsent("maxTotalConnections", CONNECTIONS);
    HttpEndpoint http = (HttpEndpoint) super.createEndpoint(uri, remaining, parameters);
    if (http.isFollowRedirects()) {
      throw new IllegalArgumentException(
          "followRedirects would turn a POST into a GET without the message. Name the final URL.");
    }
    if (http.getHttpUri().getUserInfo() != null) {
      throw new IllegalArgumentException(
          "The HTTP client takes no credentials before the host. Use the options authUsername,"
              + " authPassword and authenticationPreemptive.");
    }
    if (http.getClientConnectionManager() instanceof PoolingHttpClientConnectionManager pool) {
      pool.setDefaultConnectionConfig(
          ConnectionConfig.custom().setValidateAfterInactivity(CHECK_AFTER_IDLE).build());
    }
    // What is left has become the query. Camel would try to set it on the wrapper.
    parameters.clear();
    return new SafeHttpEndpoint(uri, http, deadlines);
  }

  @Override
  protected HttpClientBuilder createHttpClientBuilder(
      String uri, Map<String, Object> parameters, Map<String, Object> options) {
    return super.createHttpClientBuilder(uri, parameters, options)
        .disableAutomaticRetries()
        .disableRedirectHandling()
        .disableCookieManagement()
        // Otherwise a connection made with a client certificate would never be reused.
        .disableConnectionState();
  }

  @Override
  protected void doShutdown() throws Exception {
    deadlines.shutdownNow();
    super.doShutdown();
  }
}
