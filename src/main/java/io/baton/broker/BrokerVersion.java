package io.baton.broker;

import com.rabbitmq.client.Connection;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** RabbitMQ's version, and what depends on it. An unknown one is neither before nor from any. */
record BrokerVersion(String text) {
  private static final Pattern NUMBER = Pattern.compile("(\\d{1,4})\\.(\\d{1,4})");

  static BrokerVersion of(Connection connection) {
    return new BrokerVersion(String.valueOf(connection.getServerProperties().get("version")));
  }

  boolean isBefore(int major, int minor) {
    return NUMBER.matcher(text).lookingAt() && !isFrom(major, minor);
  }

  boolean isFrom(int major, int minor) {
    Matcher number = NUMBER.matcher(text);
    return number.lookingAt()
        && Integer.parseInt(number.group(1)) * 10_000 + Integer.parseInt(number.group(2))
            >= major * 10_000 + minor;
  }

  /** In a quorum queue, a message overtakes those of a lower rank. */
  int rank(@Nullable Integer priority) {
    if (isFrom(4, 3)) {
      return priority == null ? 4 : Math.min(priority, 31);
    }
    return isFrom(4, 0) && priority != null && priority > 4 ? 1 : 0;
  }
}
