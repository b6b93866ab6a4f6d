package io.baton.route.endpoint;

import io.baton.config.Topic;
import io.baton.route.LossSearch;
import io.baton.route.RouteSteps;
import io.baton.support.Refusal;
import io.baton.support.Secrets;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.apache.camel.CamelContext;
import org.apache.camel.Endpoint;
import org.apache.camel.Route;
import org.apache.camel.component.jdbc.DefaultConnectionStrategy;
import org.apache.camel.component.sql.SqlEndpoint;
import org.apache.camel.component.sql.stored.SqlStoredEndpoint;
import org.apache.camel.model.AggregateDefinition;
import org.apache.camel.model.CircuitBreakerDefinition;
import org.apache.camel.model.ModelCamelContext;
import org.apache.camel.model.MulticastDefinition;
import org.apache.camel.model.OnCompletionDefinition;
import org.apache.camel.model.ProcessorDefinition;
import org.apache.camel.model.ResequenceDefinition;
import org.apache.camel.model.RouteDefinition;
import org.apache.camel.model.SplitDefinition;
import org.apache.camel.model.ThreadsDefinition;
import org.apache.camel.model.ToDefinition;
import org.apache.camel.model.WireTapDefinition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Refuses a handler that would run but break a promise in silence, or warns where it may. */
public class HandlerChecks {
  private static final Logger LOG = LoggerFactory.getLogger(HandlerChecks.class);

  private final ModelCamelContext camel;

  public HandlerChecks(CamelContext camel) {
    this.camel = (ModelCamelContext) camel;
  }

  /** Call it once Camel has started and the handler's URI is known to resolve. */
  public void check(Topic topic) {
    Endpoint handler = camel.getEndpoint(topic.handler());
    // An application need not have camel-http, without which that class cannot be loaded.
    if (handler.getEndpointUri().startsWith("http")
        && handler instanceof SafeHttpEndpoint http
        && !http.failsOnErrorStatus()) {
      throw new Refusal(
          topic.setting("handler") + " would take every HTTP error for success.",
          "Remove throwExceptionOnFailure. To accept further statuses, use okStatusCodeRange.");
    }
    if (handler instanceof JoiningJdbcEndpoint) {
      throw new Refusal(
          topic.setting("handler") + " would run each message's body as SQL.",
          "Use a route that sets the statement first, as routes/examples/jdbc.xml does.");
    }
    if (topic.takesLists() && handler.getEndpointUri().startsWith("spring-rabbitmq:")) {
      throw new Refusal(
          topic.setting("handler") + " publishes one message, but per-call gives it a list.",
          "Remove " + topic.setting("per-call") + ", or split the list in a route.");
    }
    if (handler instanceof SqlEndpoint sql && sql.isUseMessageBodyForSql()) {
      LOG.warn(
          "{} runs each message's body as SQL. Remove useMessageBodyForSql, and put the statement"
              + " in the URI.",
          topic.setting("handler"));
    }
    if (topic.settings().transactional()) {
      new Walk(topic).endpoint(handler, null, topic.setting("handler"));
    }
    LossSearch.warnings(camel, topic).forEach(LOG::warn);
  }

  /**
   * Follows a message through the routes that a transactional handler reaches. {@code away} names
   * the step that has taken it off the transaction's thread, if one has.
   */
  private final class Walk {
    private final Topic topic;
    private final Set<String> seen = new HashSet<>();

    Walk(Topic topic) {
      this.topic = topic;
    }

    void endpoint(Endpoint endpoint, @Nullable String away, String place) {
      if (endpoint instanceof JoiningJdbcEndpoint jdbc) {
        jdbc(jdbc, away, place);
        return;
      }
      if (endpoint instanceof SqlEndpoint sql) {
        sql(sql.getDataSource(), away, place);
      } else if (endpoint instanceof SqlStoredEndpoint stored) {
        sql(stored.getDataSource(), away, place);
      }
      String address = endpoint.getEndpointBaseUri();
      String onward = away == null && !address.startsWith("direct:") ? address : away;
      for (Route route : camel.getRoutes()) {
        if (route.getEndpoint().getEndpointBaseUri().equals(address)
            && (address.startsWith("direct:") || address.startsWith("seda:"))
            && seen.add(route.getId() + " " + onward)) {
          RouteDefinition definition = camel.getRouteDefinition(route.getId());
          steps(definition, definition.getOutputs(), onward);
        }
      }
    }

    private void steps(
        RouteDefinition route, List<ProcessorDefinition<?>> steps, @Nullable String before) {
      String away = before;
      for (ProcessorDefinition<?> step : steps) {
        String inside = away == null && leavesThread(step) ? step.getShortName() : away;
        String uri = RouteSteps.target(step);
        // A placeholder of a template or a value from the message is not known here.
        // After a plain "to", it is the endpoint that reads such a value, as sql: does.
        if (uri != null && (step instanceof ToDefinition || !uri.contains("${")) && resolves(uri)) {
          endpoint(camel.getEndpoint(uri), inside, RouteSteps.place(route, step));
        }
        if (step instanceof CircuitBreakerDefinition breaker && hasTimeout(breaker)) {
          LOG.warn(
              "Topic {} is transactional, but the steps in the circuitBreaker in {} run on another"
                  + " thread, outside the transaction. Remove timeoutEnabled.",
              topic.name(),
              RouteSteps.place(route, step));
        }
        steps(route, step.getOutputs(), inside);
        if (step instanceof ThreadsDefinition) {
          away = inside;
        }
      }
    }

    private void jdbc(JoiningJdbcEndpoint jdbc, @Nullable String away, String place) {
      String uri = Secrets.mask(jdbc.getEndpointBaseUri()) + " (" + place + ")";
      if (!jdbc.canJoin()) {
        LOG.warn("Topic {} is transactional, but {} commits on its own", topic.name(), uri);
      } else if (away != null) {
        throw refusal(uri + " comes after " + away + ", outside the transaction.", "that step");
      } else if (jdbc.askedToCommit()) {
        throw refusal(uri + " has resetAutoCommit=true, and would commit halfway.", "the option");
      } else if (jdbc.getConnectionStrategy().getClass() != DefaultConnectionStrategy.class) {
        throw refusal(uri + " has a connectionStrategy, which may not join it.", "the option");
      }
    }

    /** These only warn, since a node of 0.1 ran such routes once camel-sql was added to it. */
    private void sql(@Nullable DataSource source, @Nullable String away, String place) {
      if (!Transactions.canJoin(source)) {
        LOG.warn(
            "Topic {} is transactional, but the SQL in {} commits on its own. Give it"
                + " dataSource=#dataSource.",
            topic.name(),
            place);
      } else if (away != null) {
        LOG.warn(
            "Topic {} is transactional, but the SQL in {} comes after {}, and commits on its own."
                + " Remove that step.",
            topic.name(),
            place,
            away);
      }
    }

    private Refusal refusal(String problem, String culprit) {
      return new Refusal(
          "Topic " + topic.name() + " is transactional, but " + problem,
          "Remove %s, or set %s to false.".formatted(culprit, topic.setting("transactional")));
    }
  }

  private boolean resolves(String uri) {
    try {
      camel.getEndpoint(uri);
      return true;
    } catch (RuntimeException e) {
      return false;
    }
  }

  private boolean leavesThread(ProcessorDefinition<?> step) {
    if (step instanceof SplitDefinition split) {
      return isOn(split.getParallelProcessing()) || split.getExecutorService() != null;
    }
    if (step instanceof MulticastDefinition cast) {
      return isOn(cast.getParallelProcessing()) || cast.getExecutorService() != null;
    }
    return step instanceof ThreadsDefinition
        || step instanceof WireTapDefinition
        || step instanceof AggregateDefinition
        || step instanceof ResequenceDefinition
        || step instanceof OnCompletionDefinition;
  }

  private boolean hasTimeout(CircuitBreakerDefinition breaker) {
    return RouteSteps.configurations(camel, breaker, this::resolve)
        .flatMap(configuration -> Stream.ofNullable(configuration.getTimeoutEnabled()))
        .limit(1)
        .anyMatch(this::isOn);
  }

  private boolean isOn(@Nullable String flag) {
    return flag != null && Boolean.parseBoolean(resolve(flag));
  }

  /** A placeholder of a template is not known here, and stays as it is written. */
  private String resolve(String text) {
    try {
      return camel.resolvePropertyPlaceholders(text);
    } catch (IllegalArgumentException unknownPlaceholder) {
      return text;
    }
  }
}
