package io.baton.app;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.filter.Filter;
import ch.qos.logback.core.spi.FilterReply;
import io.baton.call.Handler;
import java.util.Set;
import org.apache.camel.processor.FatalFallbackErrorHandler;
import org.apache.camel.processor.errorhandler.DefaultErrorHandler;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;

/**
 * Keeps Camel's own report of a failed handler call out of the log. Camel reports each failure as
 * final, with a stack trace and any secret in its URIs. Baton logs what really follows.
 */
@Component
final class CamelFailureLogFilter extends Filter<ILoggingEvent> {
  private static final Set<String> REPORTERS =
      Set.of(DefaultErrorHandler.class.getName(), FatalFallbackErrorHandler.class.getName());

  CamelFailureLogFilter() {
    if (LoggerFactory.getILoggerFactory() instanceof LoggerContext logback) {
      start();
      // Finding the jar of each frame comes before any filter, and is a seventh of a failure's
      // cost.
      logback.setPackagingDataEnabled(false);
      logback
          .getLogger(Logger.ROOT_LOGGER_NAME)
          .iteratorForAppenders()
          .forEachRemaining(appender -> appender.addFilter(this));
    }
  }

  @Override
  public FilterReply decide(ILoggingEvent event) {
    return REPORTERS.contains(event.getLoggerName())
            && event.getMDCPropertyMap().containsKey(Handler.LOG_KEY)
        ? FilterReply.DENY
        : FilterReply.NEUTRAL;
  }
}
