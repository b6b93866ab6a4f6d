package io.baton.app;

import io.baton.config.Settings;
import io.baton.config.Topic;
import io.baton.intake.Screening;
import io.baton.route.Routes;
import io.baton.route.TopicRoutes;
import io.baton.support.Refusal;
import io.baton.support.Text;
import java.util.List;
import java.util.stream.Collectors;
import org.slf4j.LoggerFactory;
import org.springframework.context.ApplicationContext;

/** The command {@code explain}: says what a topic would make of one message. */
final class ExplainCommand extends OfflineCommand {
  private final String topicName;
  private final SampleMessage sample;

  ExplainCommand(Class<?> node, String topicName, SampleMessage sample) {
    super(node);
    this.topicName = topicName;
    this.sample = sample;
  }

  /** Answers with a line for each message that the delivery holds. */
  @Override
  Answer on(ApplicationContext node) {
    Settings settings = node.getBean(Settings.class);
    Topic topic =
        settings
            .topic(topicName)
            .orElseThrow(
                () ->
                    new Refusal(
                        "The settings have no topic " + Text.quote(topicName) + ".",
                        "Name one of "
                            + settings.topics().keySet()
                            + ", or give its settings as for a start."));
    Routes routes = node.getBean(Routes.class);
    routes.requireFilterAndHooks(topic);
    TopicRoutes own = routes.of(topic, "explain");
    if (own.hasUsersSteps("intake") || own.hasUsersSteps("ingress")) {
      LoggerFactory.getLogger(ExplainCommand.class)
          .warn(
              "Your steps in the intake and ingress routes do not run here, and may change this answer. Hooks do run.");
    }
    try {
      if (!topic.hooks().isEmpty()) {
        routes.startCalledRoutes();
      }
      return describe(new Screening(own).forecast(sample.asDeliveredTo(topic)));
    } catch (Exception e) {
      throw new Refusal("The hooks cannot run here: " + Text.cause(e), "Try the command check.", e);
    }
  }

  private static Answer describe(List<Screening.Forecast> forecasts) {
    return new Answer(
        forecasts.isEmpty()
            ? "It holds no message."
            : forecasts.stream()
                .map(ExplainCommand::line)
                .collect(Collectors.joining(System.lineSeparator())),
        forecasts.stream().noneMatch(forecast -> forecast.fate() == Screening.Fate.REFUSED));
  }

  private static String line(Screening.Forecast forecast) {
    return switch (forecast.fate()) {
      case STORED -> forecast.text();
      case FILTERED -> "Filtered: " + forecast.text() + ".";
      case REFUSED -> "Refused: " + Text.oneLine(forecast.text()) + ".";
    };
  }
}
