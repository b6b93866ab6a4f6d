package io.baton.route;

import io.baton.support.Refusal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.camel.RouteConfigurationsBuilder;
import org.apache.camel.builder.RouteBuilder;
import org.apache.camel.model.ModelCamelContext;
import org.apache.camel.model.RouteDefinition;
import org.apache.camel.model.RouteTemplateDefinition;
import org.slf4j.LoggerFactory;
import org.springframework.util.StringUtils;

/** Knows which file defines each id, since Camel would silently drop one of two duplicates. */
final class RouteCatalog {
  private final ModelCamelContext camel;
  private final Map<String, Entry> loaded = new LinkedHashMap<>();
  private final Set<String> replaced = new HashSet<>();

  /** A file with its routes, which can be given to Camel once. */
  record Entry(RouteFile file, List<RouteDefinition> routes) {}

  RouteCatalog(ModelCamelContext camel) {
    this.camel = camel;
  }

  /** The user's files that are in effect, by name. */
  Map<String, Entry> loaded() {
    return loaded;
  }

  /**
   * Whether the user has replaced the template, or may have added to it by a route configuration.
   */
  boolean isEdited(String templateId) {
    return replaced.contains(templateId) || !camel.getRouteConfigurationDefinitions().isEmpty();
  }

  /** Gives everything in the files to a Camel that has not started. */
  void load(List<RouteFile> builtIn, List<RouteFile> users) {
    List<RouteFile> files = new ArrayList<>(builtIn);
    files.addAll(users);
    Map<RouteFile, RouteBuilder> builders = new LinkedHashMap<>();
    files.forEach(file -> builders.put(file, file.blame(() -> file.parse(camel))));
    // This is Camel's own order, since a configuration or template may serve another file.
    builders.forEach(
        (file, builder) -> {
          if (builder instanceof RouteConfigurationsBuilder configurations) {
            file.run(() -> camel.addRoutesConfigurations(configurations));
          }
        });
    Map<String, String> places = new HashMap<>();
    Map<String, RouteTemplateDefinition> replaceable = new TreeMap<>();
    builders.forEach(
        (file, builder) -> {
          Entry entry = file.blame(() -> entry(file, builder));
          entry.routes().forEach(r -> claim(places, "route " + r.getId(), RouteSteps.place(r)));
          for (var template : builder.getRouteTemplateCollection().getRouteTemplates()) {
            if (users.contains(file)) {
              String place = file.name() + ", line " + template.getLineNumber();
              claim(places, "template " + template.getId(), place);
              file.run(() -> replace(replaceable, template.getId(), file, place));
            } else {
              replaceable.put(template.getId(), template);
            }
          }
          file.run(() -> camel.addRoutes(builder));
          if (users.contains(file)) {
            loaded.put(file.name(), entry);
          }
        });
    builders.forEach((file, builder) -> file.run(() -> camel.addTemplatedRoutes(builder)));
  }

  /** Reads a file that holds only routes, and leaves Camel as it is. */
  Entry read(RouteFile file) {
    return file.blame(() -> entry(file, file.parse(camel)));
  }

  /** Refuses new routes whose ids are taken by others than those they replace. */
  void requireFreeIds(List<RouteDefinition> leaving, List<RouteDefinition> coming) {
    Map<String, String> places = new HashMap<>();
    for (RouteDefinition route : camel.getRouteDefinitions()) {
      if (!leaving.contains(route)) {
        places.put("route " + route.getId(), RouteSteps.place(route));
      }
    }
    coming.forEach(route -> claim(places, "route " + route.getId(), RouteSteps.place(route)));
  }

  private Entry entry(RouteFile file, RouteBuilder builder) throws Exception {
    List<RouteDefinition> routes = List.copyOf(builder.configureRoutes(camel).getRoutes());
    int number = 0;
    for (RouteDefinition route : routes) {
      number++;
      route.setResource(builder.getResource());
      // Camel's "route1" would not lead from an error or an MBean to the file.
      route.setId(
          route.hasCustomIdAssigned()
              ? camel.resolvePropertyPlaceholders(route.getId())
              : StringUtils.getFilename(StringUtils.cleanPath(file.name())) + "-" + number);
    }
    return new Entry(file, routes);
  }

  private static void claim(Map<String, String> places, String what, String place) {
    String earlier = places.put(what, place);
    if (earlier != null) {
      throw new Refusal(
          "The %s is defined twice: in %s and in %s.".formatted(what, earlier, place),
          "Remove one, or give it another id.");
    }
  }

  private void replace(
      Map<String, RouteTemplateDefinition> replaceable, String id, RouteFile file, String place)
      throws Exception {
    RouteTemplateDefinition original = replaceable.get(id);
    if (original != null) {
      camel.removeRouteTemplateDefinition(original);
      replaced.add(id);
      LoggerFactory.getLogger(RouteFiles.class)
          .info("{} replaces the built-in template {}", file.name(), id);
    } else if (id.startsWith(Routes.PREFIX)) {
      throw new Refusal(
          "The template " + id + " (" + place + ") replaces no built-in one.",
          "Name it one of %s, or do not begin its id with '%s'."
              .formatted(replaceable.keySet(), Routes.PREFIX));
    }
  }
}
