package io.baton.app;

import io.baton.config.Settings;
import io.baton.route.RouteFiles;
import io.baton.route.Routes;
import io.baton.runtime.RouteChecks;
import org.springframework.context.ApplicationContext;

/** The command {@code check}: asks of the settings and routes all that a start would. */
final class CheckCommand extends OfflineCommand {
  CheckCommand(Class<?> node) {
    super(node);
  }

  /** Answers with one line on what was checked. */
  @Override
  Answer on(ApplicationContext node) {
    Settings settings = node.getBean(Settings.class);
    Routes routes = node.getBean(Routes.class);
    routes.requireOneConsumerEach();
    node.getBean(RouteChecks.class).requireHandlers();
    routes.warnOfDeadEnds();
    settings.allTopics().forEach(routes::instantiateAll);
    return new Answer(
        "OK: %s and %s in %s."
            .formatted(
                count(settings.topics().size(), "topic"),
                count(node.getBean(RouteFiles.class).count(), "route file"),
                settings.routes().toAbsolutePath().normalize()),
        true);
  }

  private static String count(int number, String noun) {
    return number + " " + noun + (number == 1 ? "" : "s");
  }
}
