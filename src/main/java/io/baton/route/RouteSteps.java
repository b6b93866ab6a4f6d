package io.baton.route;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.baton.support.Causes;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.camel.FailedToCreateRouteException;
import org.apache.camel.LineNumberAware;
import org.apache.camel.NamedNode;
import org.apache.camel.model.BeanDefinition;
import org.apache.camel.model.CircuitBreakerDefinition;
import org.apache.camel.model.EnrichDefinition;
import org.apache.camel.model.ExpressionNode;
import org.apache.camel.model.ModelCamelContext;
import org.apache.camel.model.ProcessDefinition;
import org.apache.camel.model.ProcessorDefinition;
import org.apache.camel.model.ProcessorDefinitionHelper;
import org.apache.camel.model.RecipientListDefinition;
import org.apache.camel.model.Resilience4jConfigurationDefinition;
import org.apache.camel.model.RouteDefinition;
import org.apache.camel.model.RoutingSlipDefinition;
import org.apache.camel.model.SendDefinition;
import org.apache.camel.model.ToDynamicDefinition;
import org.apache.camel.model.TryDefinition;
import org.apache.camel.model.language.ExpressionDefinition;
import org.apache.camel.spi.Resource;
import org.jspecify.annotations.Nullable;

/** What a route's steps send to, and where in their file they stand. */
public final class RouteSteps {
  private RouteSteps() {}

  /** The URI that a step sends to, as it is written. */
  public static @Nullable String target(ProcessorDefinition<?> step) {
    if (step instanceof SendDefinition<?> send) {
      return send.getEndpointUri();
    }
    if (step instanceof ToDynamicDefinition send) {
      return send.getUri();
    }
    return step instanceof EnrichDefinition enrich ? enrich.getExpression().getExpression() : null;
  }

  /** A URI without its options, in the one spelling by which two can be compared. */
  static String address(String uri) {
    return plain(uri.replaceFirst("\\?.*", ""));
  }

  /** Like {@link #target}, and also the URIs that a list of recipients or a slip spells out. */
  static List<String> targets(ProcessorDefinition<?> step) {
    ExpressionDefinition list = step instanceof EnrichDefinition ? null : addressExpression(step);
    return list == null || list.getExpression() == null
        ? Stream.ofNullable(target(step)).toList()
        : Stream.of(list.getExpression().split(",")).map(String::strip).toList();
  }

  /** The expression that gives the endpoints of a step which has one. */
  static @Nullable ExpressionDefinition addressExpression(ProcessorDefinition<?> step) {
    return step instanceof EnrichDefinition
            || step instanceof RecipientListDefinition
            || step instanceof RoutingSlipDefinition
        ? ((ExpressionNode) step).getExpression()
        : null;
  }

  /** A breaker's own configuration, the one it names, and the default. The first value counts. */
  public static Stream<Resilience4jConfigurationDefinition> configurations(
      ModelCamelContext camel, CircuitBreakerDefinition breaker, UnaryOperator<String> resolve) {
    String named = breaker.getConfiguration();
    return Stream.of(
            breaker.getResilience4jConfiguration(),
            named == null ? null : camel.getResilience4jConfiguration(resolve.apply(named)),
            camel.getResilience4jConfiguration(null))
        .filter(Objects::nonNull);
  }

  /** The file and line of a part of the route, such as {@code /routes/a.yaml, line 7}. */
  public static String place(RouteDefinition route, LineNumberAware part) {
    Resource resource = route.getResource();
    String file =
        Stream.of(
                part.getLocation(),
                resource == null ? null : resource.getLocation(),
                route.getLocation())
            .filter(Objects::nonNull)
            .findFirst()
            .orElse("the route " + route.getId());
    return part.getLineNumber() > 0 ? file + ", line " + line(resource, part) : file;
  }

  /** Camel gives the line before a YAML step that is written as {@code - name: {...}}. */
  private static int line(@Nullable Resource file, LineNumberAware part) {
    int line = part.getLineNumber();
    if (file == null || !(part instanceof NamedNode step)) {
      return line;
    }
    try (BufferedReader text =
        new BufferedReader(new InputStreamReader(file.getInputStream(), UTF_8))) {
      List<String> two = text.lines().skip(line - 1L).limit(2).toList();
      String key = "- " + step.getShortName() + ":";
      boolean early =
          two.size() == 2 && !two.get(0).contains(key) && two.get(1).contains(key + " {");
      return early ? line + 1 : line;
    } catch (IOException | UncheckedIOException e) {
      return line;
    }
  }

  static String place(RouteDefinition route) {
    return place(route, route.getLineNumber() > 0 ? route : route.getInput());
  }

  /** The steps directly within a step, also the clauses that Camel may keep apart from them. */
  static List<ProcessorDefinition<?>> inside(ProcessorDefinition<?> step) {
    Set<ProcessorDefinition<?>> all = new LinkedHashSet<>(step.getOutputs());
    if (step instanceof TryDefinition attempt) {
      all.addAll(attempt.getCatchClauses());
      Stream.ofNullable(attempt.getFinallyClause()).forEach(all::add);
    }
    if (step instanceof CircuitBreakerDefinition breaker && breaker.getOnFallback() != null) {
      all.addAll(breaker.getOnFallback().getOutputs());
    }
    return List.copyOf(all);
  }

  /** The steps and all that they contain, outermost first. */
  static List<ProcessorDefinition<?>> within(List<ProcessorDefinition<?>> steps) {
    List<ProcessorDefinition<?>> all = new ArrayList<>();
    for (ProcessorDefinition<?> step :
        ProcessorDefinitionHelper.filterTypeInOutputs(steps, ProcessorDefinition.class)) {
      all.add(step);
    }
    return all;
  }

  /**
   * Where the route failed to be built. Camel gives no line, and names at best the outermost step,
   * so this looks there for the step whose URI, bean or expression the failure quotes.
   */
  static String culprit(RouteDefinition route, Throwable failure) {
    List<Throwable> causes = Causes.of(failure);
    String outline =
        Causes.find(failure, FailedToCreateRouteException.class).map(String::valueOf).orElse("");
    Optional<ProcessorDefinition<?>> outermost =
        route.getOutputs().stream().filter(s -> outline.contains(">>> " + s + " <<<")).findFirst();
    // The outer causes quote the whole route.
    List<String> quotes =
        causes.stream()
            .map(String::valueOf)
            .filter(text -> !text.contains("Route("))
            .map(RouteSteps::plain)
            .toList();
    List<ProcessorDefinition<?>> suspects =
        within(outermost.isPresent() ? List.of(outermost.get()) : route.getOutputs());
    Optional<ProcessorDefinition<?>> step =
        suspects.stream().filter(s -> isQuoted(s, quotes)).findFirst().or(() -> outermost);
    return place(route, step.isPresent() ? step.get() : route.getInput());
  }

  private static boolean isQuoted(ProcessorDefinition<?> step, List<String> quotes) {
    String name = target(step);
    if (name != null) {
      name = address(name).replaceFirst("^bean:", "");
    } else if (step instanceof ProcessDefinition process) {
      name = process.getRef();
    } else if (step instanceof BeanDefinition bean) {
      name = bean.getRef() != null ? bean.getRef() : bean.getBeanType();
    } else if (step instanceof ExpressionNode node && node.getExpression() != null) {
      name = node.getExpression().getExpression();
    }
    String clue = name == null ? "" : plain(name).strip();
    return !clue.isEmpty() && quotes.stream().anyMatch(quote -> quote.contains(clue));
  }

  private static String plain(String text) {
    return text.replace("://", ":");
  }
}
