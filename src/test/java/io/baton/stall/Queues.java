package io.baton.stall;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.AMQP.BasicProperties;
import io.baton.demo.Broker;
import io.baton.promise.TestTopic;
import java.util.function.IntFunction;

/** Puts messages in a queue directly, as a stranger or a bulk producer would. */
final class Queues {
  private Queues() {}

  /** Returns once the queue has them all. The function gets the numbers from 1 to the count. */
  static void fill(
      Broker broker,
      String queue,
      int count,
      IntFunction<BasicProperties> properties,
      String body) {
    byte[] bytes = body.getBytes(UTF_8);
    broker.withChannel(
        channel -> {
          channel.txSelect();
          for (int number = 1; number <= count; number++) {
            channel.basicPublish("", queue, properties.apply(number), bytes);
            if (number % 250 == 0) {
              channel.txCommit();
            }
          }
          return channel.txCommit();
        });
  }

  /** Publishes a message that no node can read an id from. */
  static void publishWithoutId(TestTopic topic) {
    topic
        .producer()
        .publishRaw(new BasicProperties.Builder().deliveryMode(2).build(), "no id".getBytes(UTF_8));
  }
}
