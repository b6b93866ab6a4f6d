package io.baton.lane;

import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.filter.Filter;
import ch.qos.logback.core.spi.FilterReply;
import io.baton.message.Ids;
import io.baton.topic.Topic;
import java.util.Set;
import org.apache.camel.processor.FatalFallbackErrorHandler;
import org.apache.camel.processor.errorhandler.DefaultErrorHandler;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;
import org.springframework.stereotype.Component;

/** Marks a handler thread's log lines with the message in hand. */
@Component
final class LogContext extends Filter<ILoggingEvent> {
  private static final String KEY = "baton";
  private static final Set<String> REPEATERS =
      Set.of(DefaultErrorHandler.class.getName(), FatalFallbackErrorHandler.class.getName());

  LogContext() {
    if (LoggerFactory.getILoggerFactory() instanceof LoggerContext logback) {
      start();
      logback
          .getLogger(Logger.ROOT_LOGGER_NAME)
          .iteratorForAppenders()
          .forEachRemaining(appender -> appender.addFilter(this));
    }
  }

  static void open(Topic topic, Ids ids) {
    MDC.put(KEY, "topic=" + topic.name() + " " + ids + " ");
  }

  static void close() {
    MDC.remove(KEY);
  }

  /**
   * Camel reports each failure as final, with a stack trace and any secret in its URIs. Baton says
   * what really follows.
   */
  @Override
  public FilterReply decide(ILoggingEvent event) {
    return REPEATERS.contains(event.getLoggerName()) && event.getMDCPropertyMap().containsKey(KEY)
        ? FilterReply.DENY
        : FilterReply.NEUTRAL;
  }
}
