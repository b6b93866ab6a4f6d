package io.baton.route.endpoint;

import io.baton.support.Deadline;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.time.Duration;
import java.util.Map;
import org.apache.camel.Endpoint;
import org.apache.camel.Exchange;
import org.apache.camel.Message;
import org.apache.camel.http.base.HttpOperationFailedException;
import org.apache.camel.support.DefaultComponent;
import org.apache.camel.support.ProcessorEndpoint;

/**
 * Takes the place of camel-http in an application without it, for the management template alone.
 */
final class ManagementHttpComponent extends DefaultComponent {
  private static final int MAX_ANSWER_BYTES = 1 << 20;

  @Override
  protected Endpoint createEndpoint(String uri, String remaining, Map<String, Object> parameters) {
    if (!remaining.equals("management")) {
      throw new IllegalArgumentException(
          "It needs the dependency org.apache.camel:camel-http, in the version "
              + getCamelContext().getVersion()
              + ".");
    }
    parameters.clear();
    return new ProcessorEndpoint(uri, this, ManagementHttpComponent::get);
  }

  private static void get(Exchange exchange) throws IOException, HttpOperationFailedException {
    Message message = exchange.getMessage();
    String url = message.getHeader(Exchange.HTTP_URI, String.class);
    Deadline deadline = new Deadline(exchange.getProperty(Deadline.PROPERTY, Long.class));
    int millis = (int) Math.max(1, Duration.ofNanos(deadline.nanosLeft()).toMillis());
    var connection = (HttpURLConnection) URI.create(url).toURL().openConnection(Proxy.NO_PROXY);
    try {
      connection.setInstanceFollowRedirects(false);
      connection.setConnectTimeout(millis);
      connection.setReadTimeout(millis);
      connection.setRequestProperty("Accept", "application/json");
      connection.setRequestProperty(
          "Authorization", message.getHeader("Authorization", String.class));
      int status = connection.getResponseCode();
      if (status != HttpURLConnection.HTTP_OK) {
        throw new HttpOperationFailedException(url, status, "", null, Map.of(), null);
      }
      byte[] answer = connection.getInputStream().readNBytes(MAX_ANSWER_BYTES + 1);
      message.setBody(answer.length > MAX_ANSWER_BYTES ? null : answer);
    } finally {
      connection.disconnect();
    }
  }
}
