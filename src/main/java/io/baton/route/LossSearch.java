package io.baton.route;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.baton.config.Topic;
import io.baton.support.Secrets;
import io.baton.support.Text;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.camel.Endpoint;
import org.apache.camel.ErrorHandlerFactory;
import org.apache.camel.Exchange;
import org.apache.camel.Route;
import org.apache.camel.model.AggregateDefinition;
import org.apache.camel.model.EnrichDefinition;
import org.apache.camel.model.ModelCamelContext;
import org.apache.camel.model.OnCompletionDefinition;
import org.apache.camel.model.OnExceptionDefinition;
import org.apache.camel.model.ProcessorDefinition;
import org.apache.camel.model.ResequenceDefinition;
import org.apache.camel.model.RouteDefinition;
import org.apache.camel.model.ToDefinition;
import org.apache.camel.model.ToDynamicDefinition;
import org.apache.camel.model.ValidateDefinition;
import org.apache.camel.model.WireTapDefinition;
import org.apache.camel.model.errorhandler.DeadLetterChannelDefinition;
import org.apache.camel.model.errorhandler.RefErrorHandlerDefinition;

/**
 * Follows a topic's call through the routes, and finds each place at which it could succeed without
 * its work. It does not go on where the work has left the call, since that is reported once.
 */
public final class LossSearch {
  /** The words in a step's description by which the user accepts what it can lose. */
  private static final String ACCEPTED = "on purpose";

  private static final String RABBIT = "spring-rabbitmq";
  private static final Pattern COMPUTED = Pattern.compile("\\$\\{[^}]*}");

  private final ModelCamelContext camel;
  private final Topic topic;
  private final Set<String> visited = new HashSet<>();
  private final Set<String> warnings = new LinkedHashSet<>();

  private LossSearch(ModelCamelContext camel, Topic topic) {
    this.camel = camel;
    this.topic = topic;
  }

  /** One warning for each place, with its file, its line and the cure. */
  public static List<String> warnings(ModelCamelContext camel, Topic topic) {
    LossSearch search = new LossSearch(camel, topic);
    try {
      search.delivery();
      search.handler();
    } catch (RuntimeException e) { // This only advises, so it must never stop a start.
      search.warnings.add(
          "The routes of topic %s could not all be searched for steps that can lose work (%s). Compare them with the list in docs/handlers.md."
              .formatted(topic.name(), Text.cause(e)));
    }
    return List.copyOf(search.warnings);
  }

  private void handler() {
    String uri = resolve(topic.handler(), Map.of());
    lossAt(uri, false, false)
        .ifPresent(loss -> warn(name(uri), topic.setting("handler"), loss, ""));
    follow(uri, false);
  }

  private Optional<Loss> lossAt(String uri, boolean wantsReply, boolean readsStatus) {
    if (EndpointLosses.scheme(uri).equals(RABBIT)) {
      return Loss.when(
          !wantsReply && camel.getRegistry().lookupByName(RABBIT) != null,
          "may publish what no queue takes, since your bean " + RABBIT + " replaces Baton's",
          "Remove that bean, and name a connectionFactory in the URI");
    }
    return EndpointLosses.of(uri, wantsReply, readsStatus);
  }

  /** The delivery route is made later, and with every route configuration that has no id. */
  private void delivery() {
    var template = camel.getRouteTemplateDefinition(Routes.DELIVERY);
    if (template == null) {
      return;
    }
    RouteDefinition route = template.asRouteDefinition(); // A copy: reading a doTry changes it.
    Visit visit = new Visit(route, Map.of("topic", topic.name()));
    List<ProcessorDefinition<?>> steps = new ArrayList<>(route.getOutputs());
    camel.getRouteConfigurationDefinitions().stream()
        .filter(shared -> shared.getId() == null || shared.getId().equals("*"))
        .forEach(shared -> steps.addAll(shared.getOnExceptions()));
    // In this route, a failure still fails the call after a clause has handled it.
    steps.removeIf(
        s -> s instanceof OnExceptionDefinition clause && !visit.rules.continues(clause));
    visit.steps(steps, false);
  }

  /** A part of the name that comes from the message may lead to any route that fits the rest. */
  private void follow(String uri, boolean wantsReply) {
    String scheme = EndpointLosses.scheme(uri);
    if (!scheme.equals("direct")
        && !(scheme.equals("seda") && EndpointLosses.waits(uri, wantsReply))) {
      return;
    }
    String pattern =
        Stream.of(COMPUTED.split(RouteSteps.address(uri), -1))
            .map(Pattern::quote)
            .collect(joining(".*"));
    for (Route route : camel.getRoutes()) {
      String input = RouteSteps.address(route.getEndpoint().getEndpointBaseUri());
      if (input.matches(pattern)
          && !input.startsWith("direct:baton.")
          && visited.add(route.getId())) {
        RouteDefinition definition = camel.getRouteDefinition(route.getId());
        Visit visit =
            new Visit(definition, requireNonNullElse(definition.getTemplateParameters(), Map.of()));
        visit.errorHandler();
        visit.steps(definition.getOutputs(), false);
      }
    }
  }

  private final class Visit {
    private final RouteDefinition route;
    private final StepLosses rules;
    private final boolean readsStatus;

    Visit(RouteDefinition route, Map<String, Object> parameters) {
      this.route = route;
      rules =
          new StepLosses(
              camel, text -> resolve(text, parameters), topic.settings().transactional());
      readsStatus =
          RouteSteps.within(route.getOutputs()).stream()
              .anyMatch(step -> step.toString().contains(Exchange.HTTP_RESPONSE_CODE));
    }

    void errorHandler() {
      ErrorHandlerFactory factory = route.getErrorHandlerFactory();
      Object handler =
          factory instanceof RefErrorHandlerDefinition ref && ref.getRef() != null
              ? camel.getRegistry().lookupByName(rules.resolve().apply(ref.getRef()))
              : factory;
      if (handler instanceof DeadLetterChannelDefinition && !isAccepted(route)) {
        warn(
            "the deadLetterChannel that serves the route " + route.getId(),
            RouteSteps.place(route),
            new Loss(
                "turns a failure into a success",
                "Remove that errorHandler, which may be at the top of any file, and set the topic's on-exhausted to dead-letter"),
            "route");
      }
    }

    void steps(List<ProcessorDefinition<?>> steps, boolean validatedBefore) {
      boolean validated = validatedBefore;
      for (ProcessorDefinition<?> step : steps) {
        if (!rules.isOn(step.getDisabled())) {
          step(step, validated);
          validated |= step instanceof ValidateDefinition;
        }
      }
    }

    private void step(ProcessorDefinition<?> step, boolean validated) {
      rules.of(step).forEach(loss -> report(step, step.getShortName(), loss));
      if (topic.takesLists() && rules.letsPartsOvertake(step) && !isAccepted(step)) {
        warnings.add(
            ("Topic %s has per-call, and can handle a batch out of order: split (%s) starts a part"
                    + " although the one before has not succeeded. Set stopOnException to true, and"
                    + " leave parallelProcessing off. To accept it, write '%s' in the step's description.")
                .formatted(topic.name(), RouteSteps.place(route, step), ACCEPTED));
      }
      if (!validated) {
        rules.ofUncheckedAddress(step).ifPresent(loss -> report(step, step.getShortName(), loss));
      }
      if (step instanceof WireTapDefinition
          || step instanceof AggregateDefinition
          || step instanceof ResequenceDefinition
          || step instanceof OnCompletionDefinition
          || (step instanceof OnExceptionDefinition clause
              && clause.getHandled() == null
              && clause.getContinued() == null)) {
        return; // What follows has left the call, or the call has failed already.
      }
      for (String target : RouteSteps.targets(step)) {
        String uri = rules.resolve().apply(target);
        lossAt(uri, wantsReply(step), readsStatus).ifPresent(loss -> report(step, name(uri), loss));
        follow(uri, wantsReply(step));
      }
      steps(RouteSteps.inside(step), validated);
    }

    private void report(ProcessorDefinition<?> step, String subject, Loss loss) {
      if (!isAccepted(step)) {
        warn(subject, RouteSteps.place(route, step), loss, "step");
      }
    }
  }

  private static boolean wantsReply(ProcessorDefinition<?> step) {
    return step instanceof EnrichDefinition
        || (step instanceof ToDefinition to && "InOut".equals(to.getPattern()))
        || (step instanceof ToDynamicDefinition send && "InOut".equals(send.getPattern()));
  }

  private static boolean isAccepted(ProcessorDefinition<?> step) {
    return String.valueOf(step.getDescriptionText()).toLowerCase(Locale.ROOT).contains(ACCEPTED);
  }

  /** The holder is what can have a description. A setting has none. */
  private void warn(String subject, String place, Loss loss, String holder) {
    warnings.add(
        "Topic %s can count lost work as handled: %s (%s) %s. %s%s."
            .formatted(
                topic.name(),
                subject,
                place,
                loss.effect(),
                loss.cure(),
                holder.isEmpty()
                    ? ""
                    : ". To accept it, write '%s' in the %s's description"
                        .formatted(ACCEPTED, holder)));
  }

  /** What cannot be resolved stays as it is written. */
  private String resolve(String text, Map<String, Object> parameters) {
    String filled = text;
    for (Map.Entry<String, Object> parameter : parameters.entrySet()) {
      filled =
          filled.replace("{{" + parameter.getKey() + "}}", String.valueOf(parameter.getValue()));
    }
    try {
      String resolved = requireNonNullElse(camel.resolvePropertyPlaceholders(filled), "");
      return resolved.startsWith("ref:")
              && camel.getRegistry().lookupByName(resolved.substring(4)) instanceof Endpoint bean
          ? bean.getEndpointUri()
          : resolved;
    } catch (IllegalArgumentException unknownPlaceholder) {
      return filled;
    }
  }

  private static String name(String uri) {
    return Secrets.mask(uri.replaceFirst("\\?.*", ""));
  }
}
