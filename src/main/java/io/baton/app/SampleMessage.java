package io.baton.app;

import com.rabbitmq.client.AMQP.BasicProperties;
import io.baton.config.Topic;
import io.baton.message.Envelope;
import io.baton.message.Limits;
import io.baton.support.Refusal;
import io.baton.support.Text;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The message that the command {@code explain} is asked about: a file, and flags for the rest. */
record SampleMessage(Envelope envelope, @Nullable String routingKey) {
  private static final String HEADER = "--header=";
  private static final String PROPERTY = "--property=";
  private static final String ROUTING_KEY = "--routing-key=";

  private static final Map<String, BiConsumer<BasicProperties.Builder, String>> PROPERTIES =
      Map.of(
          "content_type", BasicProperties.Builder::contentType,
          "content_encoding", BasicProperties.Builder::contentEncoding,
          "message_id", BasicProperties.Builder::messageId,
          "correlation_id", BasicProperties.Builder::correlationId,
          "type", BasicProperties.Builder::type,
          "app_id", BasicProperties.Builder::appId,
          "user_id", BasicProperties.Builder::userId,
          "reply_to", BasicProperties.Builder::replyTo,
          "cluster_id", BasicProperties.Builder::clusterId);

  /** Whether the flag describes the message, and is no setting. */
  static boolean takes(String flag) {
    return Stream.of(HEADER, PROPERTY, ROUTING_KEY).anyMatch(flag::startsWith);
  }

  /** Throws a {@link Refusal} if the file cannot be read, or a flag is malformed. */
  static SampleMessage of(String file, List<String> flags) {
    BasicProperties.Builder properties = new BasicProperties.Builder();
    Map<String, Object> headers = new HashMap<>();
    String key = null;
    for (String flag : flags.stream().filter(SampleMessage::takes).toList()) {
      String[] parts = flag.split("=", 3);
      if (flag.startsWith(ROUTING_KEY)) {
        key = flag.substring(ROUTING_KEY.length());
      } else if (parts.length < 3) {
        throw new Refusal(
            Text.oneLine(flag) + " has no value.", "Write " + parts[0] + "=NAME=VALUE.");
      } else if (flag.startsWith(HEADER)) {
        headers.put(parts[1], parts[2]);
      } else {
        var setter = PROPERTIES.get(parts[1].replace('-', '_'));
        if (setter == null) {
          throw new Refusal(
              Text.quote(parts[1]) + " is no property.",
              "Use one of " + new TreeSet<>(PROPERTIES.keySet()) + ".");
        }
        setter.accept(properties, parts[2]);
      }
    }
    return new SampleMessage(new Envelope(properties.headers(headers).build(), read(file)), key);
  }

  /** One byte past the limit is enough to have the message refused. */
  private static byte[] read(String file) {
    try (InputStream in = Files.newInputStream(Path.of(file))) {
      return in.readNBytes(Limits.BODY_BYTES + 1);
    } catch (IOException | InvalidPathException e) {
      throw new Refusal(
          "The file " + Text.quote(file) + " cannot be read: " + e.getClass().getSimpleName() + ".",
          "Name a file that holds one message's body.",
          e);
    }
  }

  Envelope asDeliveredTo(Topic topic) {
    return topic.asPublished(envelope, routingKey);
  }
}
