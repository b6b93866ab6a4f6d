package io.baton.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.baton.demo.Resource;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.springframework.amqp.core.Message;
import org.springframework.amqp.core.MessageProperties;
import org.springframework.amqp.rabbit.connection.CachingConnectionFactory;
import org.springframework.amqp.rabbit.listener.SimpleMessageListenerContainer;

/**
 * The application that Baton replaces: a Spring AMQP listener that calls the topic's handler. It is
 * slower than the traffic, so it has prefetched messages to work off when it is stopped.
 */
final class OldConsumer implements Resource {
  /** What its calls have as their {@code batonNode}. */
  static final String NAME = "old";

  private static final int PREFETCH = 100;
  private static final Executor AFTER_ITS_WORK =
      CompletableFuture.delayedExecutor(25, TimeUnit.MILLISECONDS, Runnable::run);

  private final HttpClient http =
      HttpClient.newBuilder()
          .version(HttpClient.Version.HTTP_1_1)
          .proxy(HttpClient.Builder.NO_PROXY)
          .build();
  private final CachingConnectionFactory connections;
  private final SimpleMessageListenerContainer container;
  private final URI handler;

  OldConsumer(Source source) {
    handler = URI.create(source.topic().recorder().url());
    connections = new CachingConnectionFactory(URI.create(source.rig().broker().url()));
    container = new SimpleMessageListenerContainer(connections);
    container.setQueueNames(source.queue());
    container.setPrefetchCount(PREFETCH);
    container.setMessageListener(this::handle);
    container.start();
  }

  private void handle(Message message) {
    MessageProperties properties = message.getMessageProperties();
    HttpRequest request =
        HttpRequest.newBuilder(handler)
            .header("msgID", properties.getHeader("msgID"))
            .header("batchNo", properties.getHeader("batchNo"))
            .header("batonNode", NAME)
            .timeout(Duration.ofSeconds(30))
            .POST(HttpRequest.BodyPublishers.ofByteArray(message.getBody()))
            .build();
    CompletableFuture.completedFuture(request)
        .thenComposeAsync(
            call -> http.sendAsync(call, HttpResponse.BodyHandlers.ofString(UTF_8)), AFTER_ITS_WORK)
        .join();
  }

  /** Stops as a Spring application does: it cancels, works off what it holds, and disconnects. */
  @Override
  public void close() {
    container.stop();
    connections.destroy();
  }
}
