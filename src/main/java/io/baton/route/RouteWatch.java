package io.baton.route;

import io.baton.config.Topic;
import io.baton.support.Refusal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;
import org.apache.camel.model.ModelCamelContext;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Finds what has changed in the folder of route files. It compares contents, since neither times
 * nor the file system's events survive every editor, symbolic link and mount.
 */
public final class RouteWatch {
  private final RouteFiles folder;
  private final ModelCamelContext camel;
  private final List<Topic> topics;
  private final Map<String, Optional<RouteFile>> awaitingRestart = new HashMap<>();
  private @Nullable Object seen;
  private @Nullable Object judged;

  public RouteWatch(RouteFiles folder, ModelCamelContext camel, List<Topic> topics) {
    this.folder = folder;
    this.camel = camel;
    this.topics = topics;
  }

  /**
   * The difference between the folder and what runs. Each state of the folder is returned or
   * refused once, when two calls in a row have seen it, so that a save in progress is left alone.
   */
  public Optional<RouteChange> poll() {
    List<RouteFile> files;
    try {
      files = folder.userFiles();
    } catch (Refusal unreadable) {
      if (hasSettled(unreadable.problem())) {
        throw unreadable;
      }
      return Optional.empty();
    }
    return hasSettled(files) ? compare(files) : Optional.empty();
  }

  private boolean hasSettled(Object state) {
    boolean settled = state.equals(seen) && !state.equals(judged);
    seen = state;
    judged = settled ? state : judged;
    return settled;
  }

  private Optional<RouteChange> compare(List<RouteFile> files) {
    RouteCatalog catalog = folder.catalog();
    Map<String, RouteFile> saved = new TreeMap<>();
    files.forEach(file -> saved.put(file.name(), file));
    var names = new TreeSet<>(saved.keySet());
    names.addAll(catalog.loaded().keySet());
    RouteGraph outsideCalls = RouteGraph.outsideCalls(camel, topics);
    List<RouteCatalog.Entry> leaving = new ArrayList<>();
    List<RouteCatalog.Entry> coming = new ArrayList<>();
    for (String name : names) {
      RouteCatalog.Entry old = catalog.loaded().get(name);
      RouteFile file = saved.get(name);
      if (old != null && old.file().equals(file)) {
        awaitingRestart.remove(name);
      } else if (!needsRestart(name, old, file, outsideCalls)) {
        if (old != null) {
          leaving.add(old);
        }
        if (file != null) {
          coming.add(read(catalog, old, file));
        }
      }
    }
    return leaving.isEmpty() && coming.isEmpty()
        ? Optional.empty()
        : Optional.of(new RouteChange(camel, catalog, topics, leaving, coming));
  }

  private static RouteCatalog.Entry read(
      RouteCatalog catalog, RouteCatalog.@Nullable Entry old, RouteFile file) {
    if (old != null && !old.routes().isEmpty() && file.isBlank()) {
      throw new Refusal(
          "The route file " + file.name() + " is empty.",
          "Save it again. To remove its routes, delete it.");
    }
    return catalog.read(file);
  }

  private boolean needsRestart(
      String name,
      RouteCatalog.@Nullable Entry old,
      @Nullable RouteFile file,
      RouteGraph outsideCalls) {
    Optional<String> reason =
        Optional.ofNullable(old)
            .flatMap(entry -> entry.file().sharedEntry())
            .or(() -> Optional.ofNullable(file).flatMap(RouteFile::sharedEntry))
            .map(entry -> "it holds '" + entry + "'");
    if (old != null && old.routes().stream().anyMatch(outsideCalls::reaches)) {
      reason = reason.or(() -> Optional.of("a hook or a baton-* template calls its routes"));
    }
    Optional<RouteFile> version = Optional.ofNullable(file);
    if (reason.isPresent() && !Objects.equals(awaitingRestart.put(name, version), version)) {
      LoggerFactory.getLogger(RouteWatch.class)
          .warn(
              "The change to {} is not reloaded, since {}. Restart the node to apply it.",
              name,
              reason.get());
    }
    return reason.isPresent();
  }
}
