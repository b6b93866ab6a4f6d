package io.baton.broker;

import static java.util.Objects.requireNonNullElse;

import com.rabbitmq.client.Connection;
import com.rabbitmq.client.TrafficListener;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeoutException;
import org.springframework.amqp.rabbit.connection.ConnectionFactory;

/**
 * Gives each topic's handler a connection of its own, since the broker slows, blocks and closes
 * whole connections.
 */
final class OnwardLinks {
  private record Key(ConnectionFactory factory, String caller) {}

  private final Broker broker;
  private final ConnectionFactory ofBroker;
  private final Map<Key, OnwardLink> links = new ConcurrentHashMap<>();

  /** The factory is Spring's for the broker that Baton itself uses. */
  OnwardLinks(Broker broker, ConnectionFactory ofBroker) {
    this.broker = broker;
    this.ofBroker = ofBroker;
  }

  OnwardLink of(ConnectionFactory factory, String caller) {
    return links.computeIfAbsent(
        new Key(factory, caller),
        key ->
            new OnwardLink(
                factory.equals(ofBroker) ? new Own(broker, caller) : new Borrowed(factory),
                broker.scheduler()));
  }

  void close() {
    links.values().forEach(OnwardLink::close);
    links.clear();
  }

  private record Own(Broker broker, String caller) implements OnwardLink.Source {
    @Override
    public OnwardLink.Lease open() throws IOException, TimeoutException {
      Connection connection = broker.connect(caller, TrafficListener.NO_OP);
      return new OnwardLink.Lease(connection, () -> broker.abort(connection));
    }
  }

  /** A user's factory does not tell its addresses, so its connection is shared, but no channel. */
  private record Borrowed(ConnectionFactory factory) implements OnwardLink.Source {
    @Override
    public OnwardLink.Lease open() throws IOException {
      var shared =
          requireNonNullElse(factory.getPublisherConnectionFactory(), factory).createConnection();
      Connection connection = shared.getDelegate();
      if (connection == null) {
        shared.close();
        throw new IOException("The connectionFactory gives no connection of RabbitMQ's client");
      }
      return new OnwardLink.Lease(connection, shared::close);
    }
  }
}
