package io.baton.boot.listener;

import io.baton.config.Topic;
import java.util.Map;
import org.apache.camel.Endpoint;
import org.apache.camel.support.DefaultComponent;
import org.apache.camel.support.ProcessorEndpoint;

/** The endpoints through which the delivery routes reach the listeners. */
public final class ListenerComponent extends DefaultComponent {
  public static final String SCHEME = "baton-listener";

  private final Listeners listeners;

  public ListenerComponent(Listeners listeners) {
    this.listeners = listeners;
  }

  static String uri(String topic) {
    return SCHEME + ":" + topic;
  }

  public static boolean serves(Topic topic) {
    return topic.handler().equals(uri(topic.name()));
  }

  @Override
  protected Endpoint createEndpoint(String uri, String topic, Map<String, Object> parameters) {
    if (!listeners.has(topic)) {
      throw new IllegalArgumentException("No @BatonListener has this topic.");
    }
    return new ProcessorEndpoint(uri, this, exchange -> listeners.of(topic).call(exchange));
  }
}
