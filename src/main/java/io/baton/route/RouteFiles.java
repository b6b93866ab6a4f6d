package io.baton.route;

import static java.util.Objects.requireNonNull;

import io.baton.config.Settings;
import io.baton.support.Causes;
import io.baton.support.Contexts;
import io.baton.support.Refusal;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.camel.CamelContext;
import org.apache.camel.FailedToCreateRouteException;
import org.apache.camel.FailedToStartRouteException;
import org.apache.camel.model.ModelCamelContext;
import org.apache.camel.model.RouteDefinition;
import org.apache.camel.spi.ProcessorFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.ApplicationListener;
import org.springframework.context.event.ContextRefreshedEvent;
import org.springframework.core.Ordered;
import org.springframework.core.io.support.PathMatchingResourcePatternResolver;

/** Loads the built-in templates and the user's route files, and starts Camel with them. */
public class RouteFiles implements ApplicationListener<ContextRefreshedEvent>, Ordered {
  /** Hidden files are left out: editors and macOS drop such copies beside the real ones. */
  private static final Pattern NAME = Pattern.compile("(?i)[^.].*\\.(yaml|yml|xml)");

  private final Path folder;
  private final List<RouteFile> builtIn;
  private @Nullable RouteCatalog catalog;
  private @Nullable ModelCamelContext camel;

  @Autowired
  public RouteFiles(Settings settings) {
    this(settings.routes(), "classpath*:baton/routes/*.yaml");
  }

  RouteFiles(Path folder, String builtInPattern) {
    this.folder = folder.toAbsolutePath().normalize();
    this.builtIn = builtInFiles(builtInPattern);
  }

  /** Gives the files to a Camel that has not started. */
  public void loadInto(CamelContext context) {
    camel = (ModelCamelContext) context;
    // So that a route which fails to start can be traced to its file.
    camel.setSourceLocationEnabled(true);
    camel
        .getCamelContextExtension()
        .addContextPlugin(ProcessorFactory.class, new FailingBreakers());
    catalog = new RouteCatalog(camel);
    catalog.load(builtIn, userFiles());
  }

  /** Camel would start itself next, but a failure would then have lost its route's definition. */
  @Override
  public void onApplicationEvent(ContextRefreshedEvent event) {
    if (Contexts.owns(event.getApplicationContext(), this)) {
      startCamel();
    }
  }

  @Override
  public boolean supportsAsyncExecution() {
    return false;
  }

  /** Refuses a route that does not start, by its file and line. */
  public void startCamel() {
    List<RouteDefinition> routes = List.copyOf(requireNonNull(camel).getRouteDefinitions());
    try {
      camel.start();
    } catch (RuntimeException e) {
      String id =
          Causes.find(e, FailedToCreateRouteException.class)
              .map(FailedToCreateRouteException::getRouteId)
              .or(
                  () ->
                      Causes.find(e, FailedToStartRouteException.class)
                          .map(FailedToStartRouteException::getRouteId))
              .orElseThrow(() -> e);
      throw routes.stream()
          .filter(route -> id.equals(route.getId()))
          .findFirst()
          .map(route -> RouteErrors.brokenRoute(route, e))
          .orElseThrow(() -> e);
    }
  }

  /** After Camel has collected its routes, and before its own start. */
  @Override
  public int getOrder() {
    return LOWEST_PRECEDENCE - 1;
  }

  /** How many files of the user's are in effect. */
  public int count() {
    return catalog().loaded().size();
  }

  /** Whether the routes from this template may have steps of the user's. */
  public boolean isEdited(String templateId) {
    return catalog().isEdited(templateId);
  }

  RouteCatalog catalog() {
    return requireNonNull(catalog);
  }

  private static List<RouteFile> builtInFiles(String builtInPattern) {
    try {
      return Arrays.stream(new PathMatchingResourcePatternResolver().getResources(builtInPattern))
          .map(resource -> new RouteFile("built-in/" + resource.getFilename(), resource))
          .toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  List<RouteFile> userFiles() {
    if (Files.notExists(folder)) {
      return List.of();
    }
    try (Stream<Path> entries = Files.list(folder)) {
      return entries
          .filter(path -> NAME.matcher(path.getFileName().toString()).matches())
          .filter(path -> !Files.isDirectory(path))
          .sorted()
          .map(path -> new RouteFile(path.toString(), () -> Files.newInputStream(path)))
          // In a source checkout, the default folder holds the built-in files themselves.
          .filter(file -> builtIn.stream().noneMatch(file::isCopyOf))
          .toList();
    } catch (IOException | UncheckedIOException e) {
      throw new Refusal(
          "baton.routes is " + folder + ", which is not a folder that can be read.",
          "Name the folder that holds your route files.",
          e);
    }
  }
}
