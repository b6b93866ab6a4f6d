package io.baton.source;

import com.rabbitmq.client.Connection;
import io.baton.demo.Resource;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * Another program's consumer. It acknowledges nothing, so all that it took returns when it goes.
 */
final class Stranger implements Resource {
  private final List<String> taken = new CopyOnWriteArrayList<>();
  private final Connection connection;

  private Stranger(Source source) {
    connection = source.rig().broker().connect();
    try {
      connection
          .createChannel()
          .basicConsume(
              source.queue(),
              (tag, one) -> taken.add(one.getProperties().getHeaders().get("msgID").toString()),
              tag -> {});
    } catch (IOException e) {
      connection.abort();
      throw new UncheckedIOException(e);
    }
  }

  static Stranger join(Source source) {
    return source.rig().scope().open(() -> new Stranger(source));
  }

  /** The ids of the messages that it holds. */
  List<String> taken() {
    return List.copyOf(taken);
  }

  @Override
  public void close() {
    connection.abort();
  }
}
