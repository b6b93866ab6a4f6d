package io.baton.route.endpoint;

import io.baton.support.Secrets;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.ScheduledExecutorService;
import org.apache.camel.Consumer;
import org.apache.camel.PollingConsumer;
import org.apache.camel.Processor;
import org.apache.camel.Producer;
import org.apache.camel.component.http.HttpEndpoint;
import org.apache.camel.support.DefaultEndpoint;
import org.apache.camel.support.service.ServiceHelper;

/** Gives Camel's HTTP endpoint another producer. Its component offers no way to subclass it. */
final class SafeHttpEndpoint extends DefaultEndpoint {
  private final HttpEndpoint http;
  private final ScheduledExecutorService deadlines;
  private final Set<Object> users = new HashSet<>();

  SafeHttpEndpoint(String uri, HttpEndpoint http, ScheduledExecutorService deadlines) {
    super(uri, http.getComponent());
    this.http = http;
    this.deadlines = deadlines;
  }

  boolean failsOnErrorStatus() {
    return http.isThrowExceptionOnFailure();
  }

  @Override
  public Producer createProducer() {
    return new SafeHttpProducer(this, http, deadlines);
  }

  @Override
  public Consumer createConsumer(Processor processor) throws Exception {
    return http.createConsumer(processor);
  }

  @Override
  public PollingConsumer createPollingConsumer() throws Exception {
    return http.createPollingConsumer();
  }

  /** Options that Camel does not know go into the request's query. */
  @Override
  public boolean isLenientProperties() {
    return true;
  }

  @Override
  protected void doStart() {
    open(this);
  }

  @Override
  protected void doStop() {
    release(this);
  }

  synchronized void open(Object user) {
    users.add(user);
    ServiceHelper.startService(http);
  }

  /**
   * The last user closes the client. Camel stops an endpoint with the last route that names it,
   * though a topic's handler or a {@code toD} may still have a producer for it.
   */
  synchronized void release(Object user) {
    if (users.remove(user) && users.isEmpty()) {
      ServiceHelper.stopService(http);
    }
  }

  @Override
  public String toString() {
    return Secrets.mask(getEndpointUri());
  }
}
