package io.baton.route;

import io.baton.config.Settings;
import io.baton.config.Topic;
import io.baton.support.Refusal;
import io.baton.support.Secrets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.camel.CamelContext;
import org.apache.camel.Endpoint;
import org.apache.camel.MultipleConsumersSupport;
import org.apache.camel.Route;
import org.apache.camel.model.ModelCamelContext;
import org.apache.camel.model.ProcessorDefinition;
import org.apache.camel.model.RouteDefinition;
import org.apache.camel.model.RouteTemplateDefinition;
import org.apache.camel.util.StringHelper;
import org.slf4j.LoggerFactory;

/** Makes a topic's routes from the templates, once Camel has started. */
public class Routes {
  /** How the id of every built-in template begins. */
  static final String PREFIX = "baton-";

  static final String DELIVERY = PREFIX + "delivery";

  private static final String TOPIC = "{{topic}}";
  private static final Set<String> IN_PROCESS = Set.of("direct", "seda");

  private final ModelCamelContext camel;
  private final Settings settings;
  private final RouteFiles files;

  public Routes(CamelContext camel, Settings settings, RouteFiles files) {
    this.files = files;
    this.camel = (ModelCamelContext) camel;
    this.settings = settings;
    this.camel.addRouteTemplateDefinitionConverter(PREFIX + "*", Routes::toRoute);
  }

  public TopicRoutes of(Topic topic, String nodeId) {
    return new TopicRoutes(topic, nodeId, this, files, camel);
  }

  /** Adds the stopped route {@code baton.<topic>.<part>} from the template {@code baton-<part>}. */
  public synchronized void instantiate(
      Topic topic, String templateId, Map<String, Object> parameters) {
    Map<String, Object> all = new HashMap<>(parameters);
    all.put("topic", topic.name());
    try {
      camel.addRouteFromTemplate(topic.id(templateId.substring(PREFIX.length())), templateId, all);
    } catch (Exception e) {
      RouteTemplateDefinition template = camel.getRouteTemplateDefinition(templateId);
      String file = template == null ? "" : " (" + RouteSteps.culprit(template.getRoute(), e) + ")";
      throw new Refusal(
          "The template %s%s does not work for topic %s: %s"
              .formatted(templateId, file, topic.name(), RouteErrors.reason(e)),
          "Mend the template, or the setting of the topic that it uses.",
          e);
    }
  }

  /** Adds a topic's stopped routes from all the templates. */
  public void instantiateAll(Topic topic) {
    for (RouteTemplateDefinition template : List.copyOf(camel.getRouteTemplateDefinitions())) {
      if (template.getId().startsWith(PREFIX)) {
        instantiate(topic, template.getId(), Map.of("node", settings.nodeId()));
      }
    }
  }

  /** Refuses two routes from one endpoint, which Camel does only when it starts their consumers. */
  public void requireOneConsumerEach() {
    Map<Endpoint, RouteDefinition> consumers = new HashMap<>();
    for (Route route : camel.getRoutes()) {
      Endpoint input = route.getEndpoint();
      if (!route.isAutoStartup()
          || (input instanceof MultipleConsumersSupport many
              && many.isMultipleConsumersSupported())) {
        continue;
      }
      RouteDefinition second = camel.getRouteDefinition(route.getId());
      RouteDefinition first = consumers.put(input, second);
      if (first != null) {
        throw new Refusal(
            "Two routes consume %s: in %s and in %s."
                .formatted(
                    Secrets.mask(input.getEndpointBaseUri()),
                    RouteSteps.place(first),
                    RouteSteps.place(second)),
            "Remove one, or give it another 'from'.");
      }
    }
  }

  /** In a Camel that starts no route by itself, starts those that consume from no server. */
  public void startCalledRoutes() throws Exception {
    for (Route route : camel.getRoutes()) {
      if (route.getEndpoint().getEndpointUri().startsWith("direct:")) {
        camel.getRouteController().startRoute(route.getId());
      }
    }
  }

  /** Warns of addresses that no route consumes. No message may go there, so it is no refusal. */
  public void warnOfDeadEnds() {
    RouteGraph.ofEverything(camel, settings.allTopics())
        .deadEnds()
        .forEach(
            (address, place) ->
                LoggerFactory.getLogger(Routes.class)
                    .warn("No route consumes {}, which is needed in {}", address, place));
  }

  /** Refuses a filter that is no predicate, and a hook that no message could reach. */
  public void requireFilterAndHooks(Topic topic) {
    MessageFilter.of(camel, topic);
    topic
        .hooks()
        .forEach(
            (setting, uri) -> requireEndpoint("A hook of topic " + topic.name(), setting, uri));
  }

  /** Refuses a handler that no message could reach. */
  public void requireHandler(Topic topic) {
    requireEndpoint(
        "The handler of topic " + topic.name(), topic.setting("handler"), topic.handler());
  }

  private void requireEndpoint(String role, String setting, String uri) {
    String subject = role + ", " + Secrets.mask(uri);
    Endpoint endpoint;
    try {
      endpoint = camel.getEndpoint(uri);
    } catch (RuntimeException e) {
      throw new Refusal(
          subject + " cannot be used: " + RouteErrors.reason(e),
          "Set " + setting + " to a Camel URI, such as http://localhost:9000/ or direct:NAME.",
          e);
    }
    String address = endpoint.getEndpointBaseUri();
    if (IN_PROCESS.contains(StringHelper.before(address, ":", address))
        && camel.getRoutes().stream()
            .noneMatch(route -> route.getEndpoint().getEndpointBaseUri().equals(address))) {
      throw new Refusal(
          subject + ", names no route.",
          "Put a YAML or XML route from %s in %s (baton.routes), or set %s to another URI."
              .formatted(
                  address.replace("://", ":"),
                  settings.routes().toAbsolutePath().normalize(),
                  setting));
    }
  }

  private static RouteDefinition toRoute(
      RouteTemplateDefinition template, Map<String, Object> parameters) {
    RouteDefinition route = template.asRouteDefinition();
    route.setAutoStartup("false");
    // Camel would keep the topics' steps apart in JMX by a prefix such as "route-7".
    route.setNodePrefixId(null);
    for (ProcessorDefinition<?> step : RouteSteps.within(route.getOutputs())) {
      if (step.hasCustomIdAssigned()) {
        String id =
            step.getId().contains(TOPIC) ? step.getId() : "baton." + TOPIC + "." + step.getId();
        // A choice's setId names its last branch, so Camel never fills in the choice's own id.
        step.setGeneratedId(id.replace(TOPIC, String.valueOf(parameters.get("topic"))));
        step.setCustomId(true);
      }
    }
    return route;
  }
}
