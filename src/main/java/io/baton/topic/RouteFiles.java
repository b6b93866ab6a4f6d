package io.baton.topic;

import io.baton.support.Refusal;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.camel.CamelContext;
import org.apache.camel.RouteConfigurationsBuilder;
import org.apache.camel.RoutesBuilder;
import org.apache.camel.model.ModelCamelContext;
import org.apache.camel.model.RouteDefinition;
import org.apache.camel.model.RouteTemplateDefinition;
import org.apache.camel.spring.boot.CamelContextConfiguration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.core.io.support.PathMatchingResourcePatternResolver;
import org.springframework.stereotype.Component;
import org.springframework.util.StringUtils;

/** Loads the built-in templates and the user's route files, before Camel starts. */
@Component
public class RouteFiles implements CamelContextConfiguration {
  private static final Logger LOG = LoggerFactory.getLogger(RouteFiles.class);

  /** Hidden files are left out: editors and macOS drop such copies beside the real ones. */
  private static final Pattern NAME = Pattern.compile("(?i)[^.].*\\.(yaml|yml|xml)");

  private final Path folder;
  private final String builtInPattern;

  @Autowired
  public RouteFiles(Settings settings) {
    this(settings.routes(), "classpath*:baton/routes/*.yaml");
  }

  RouteFiles(Path folder, String builtInPattern) {
    this.folder = folder.toAbsolutePath().normalize();
    this.builtInPattern = builtInPattern;
  }

  @Override
  public void beforeApplicationStart(CamelContext context) {
    ModelCamelContext camel = (ModelCamelContext) context;
    // So that a route which fails to start can be traced to its file.
    camel.setSourceLocationEnabled(true);
    List<RouteFile> builtIn = builtInFiles();
    List<RouteFile> files = new ArrayList<>(builtIn);
    // In a source checkout, the default folder holds the built-in files themselves.
    userFiles().stream().filter(f -> builtIn.stream().noneMatch(f::isCopyOf)).forEach(files::add);

    Map<RouteFile, RoutesBuilder> builders = new LinkedHashMap<>();
    for (RouteFile file : files) {
      blame(file, () -> file.parse(camel).ifPresent(builder -> builders.put(file, builder)));
    }
    // Camel's own order: a configuration or a template may serve the routes of another file.
    builders.forEach(
        (file, builder) -> {
          if (builder instanceof RouteConfigurationsBuilder configurations) {
            blame(file, () -> camel.addRoutesConfigurations(configurations));
          }
        });
    Catalog catalog = new Catalog(camel, builtIn);
    builders.forEach((file, builder) -> blame(file, () -> catalog.add(file, builder)));
    builders.forEach((file, builder) -> blame(file, () -> camel.addTemplatedRoutes(builder)));
  }

  @Override
  public void afterApplicationStart(CamelContext context) {
    // Routes takes over from here.
  }

  private List<RouteFile> builtInFiles() {
    try {
      return Arrays.stream(new PathMatchingResourcePatternResolver().getResources(builtInPattern))
          .map(resource -> new RouteFile("built-in/" + resource.getFilename(), resource))
          .toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private List<RouteFile> userFiles() {
    if (Files.notExists(folder)) {
      return List.of();
    }
    try (Stream<Path> entries = Files.list(folder)) {
      return entries
          .filter(path -> NAME.matcher(path.getFileName().toString()).matches())
          .filter(path -> !Files.isDirectory(path))
          .sorted()
          .map(path -> new RouteFile(path.toString(), () -> Files.newInputStream(path)))
          .toList();
    } catch (IOException e) {
      throw new Refusal(
          "baton.routes is " + folder + ", which is not a folder that can be read.",
          "Name the folder that holds your route files.",
          e);
    }
  }

  private static void blame(RouteFile file, Step step) {
    try {
      step.run();
    } catch (Refusal e) {
      throw e;
    } catch (Exception e) {
      throw file.broken(e);
    }
  }

  private interface Step {
    void run() throws Exception;
  }

  /** Which file defines which id. Of two with one id, Camel would drop one without a word. */
  private static final class Catalog {
    private final ModelCamelContext camel;
    private final List<RouteFile> builtIn;
    private final Map<String, RouteTemplateDefinition> replaceable = new TreeMap<>();
    private final Map<String, RouteFile> definedIn = new HashMap<>();

    Catalog(ModelCamelContext camel, List<RouteFile> builtIn) {
      this.camel = camel;
      this.builtIn = builtIn;
    }

    void add(RouteFile file, RoutesBuilder builder) throws Exception {
      List<RouteTemplateDefinition> templates = List.copyOf(camel.getRouteTemplateDefinitions());
      List<RouteDefinition> routes = List.copyOf(camel.getRouteDefinitions());
      camel.addRoutes(builder);
      int number = 0;
      for (RouteDefinition route : added(routes, camel.getRouteDefinitions())) {
        number++;
        if (!route.hasCustomIdAssigned()) {
          // Camel's "route1" would not lead from an error or an MBean to the file.
          route.setId(StringUtils.getFilename(StringUtils.cleanPath(file.name())) + "-" + number);
        }
        claim("route " + route.getId(), file);
      }
      for (var template : added(templates, camel.getRouteTemplateDefinitions())) {
        if (builtIn.contains(file)) {
          replaceable.put(template.getId(), template);
        } else {
          claim("template " + template.getId(), file);
          replace(template.getId(), file);
        }
      }
    }

    private void claim(String what, RouteFile file) {
      RouteFile earlier = definedIn.put(what, file);
      if (earlier != null) {
        throw new Refusal(
            "The %s is defined twice: in %s and in %s."
                .formatted(what, earlier.name(), file.name()),
            "Remove one, or give it another id.");
      }
    }

    private void replace(String id, RouteFile file) throws Exception {
      RouteTemplateDefinition original = replaceable.get(id);
      if (original != null) {
        camel.removeRouteTemplateDefinition(original);
        LOG.info("{} replaces the built-in template {}", file.name(), id);
      } else if (id.startsWith(Routes.PREFIX)) {
        throw new Refusal(
            "The template " + id + " in " + file.name() + " replaces no built-in one.",
            "Name it one of %s, or do not begin its id with '%s'."
                .formatted(replaceable.keySet(), Routes.PREFIX));
      }
    }

    private static <T> List<T> added(List<T> before, List<T> after) {
      return after.stream().filter(definition -> !before.contains(definition)).toList();
    }
  }
}
