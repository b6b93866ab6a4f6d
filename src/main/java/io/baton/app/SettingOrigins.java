package io.baton.app;

import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.source.ConfigurationProperty;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.diagnostics.FailureAnalysis;
import org.springframework.boot.diagnostics.FailureAnalyzer;
import org.springframework.boot.origin.PropertySourceOrigin;
import org.springframework.boot.origin.TextResourceOrigin;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.core.env.Environment;
import org.springframework.core.io.ClassPathResource;

/**
 * Adds to a refusal the file and line of each setting that it names. Spring Boot passes over this
 * analyzer while there is no environment yet.
 */
@Order(Ordered.HIGHEST_PRECEDENCE)
final class SettingOrigins implements FailureAnalyzer {
  private static final Pattern SETTING =
      Pattern.compile("(?iu)\\b(baton|spring|server|management)(\\.[\\p{L}\\w-]+|\\[[^]\\s]+])+");

  private final Environment environment;

  SettingOrigins(Environment environment) {
    this.environment = environment;
  }

  @Override
  public @Nullable FailureAnalysis analyze(Throwable failure) {
    FailureAnalysis plain = new RefusalAnalyzer().analyze(failure);
    if (plain == null) {
      return null;
    }
    // Every cure for a route file names baton.routes, which is not at fault.
    String text = plain.getDescription() + " " + plain.getAction().replace("baton.routes", "");
    String places =
        SETTING
            .matcher(text)
            .results()
            .map(MatchResult::group)
            .distinct()
            .flatMap(name -> place(name).map(at -> "\n" + name + " is set in " + at + ".").stream())
            .collect(Collectors.joining());
    return new FailureAnalysis(plain.getDescription() + places, plain.getAction(), failure);
  }

  private Optional<String> place(String setting) {
    ConfigurationPropertyName name = ConfigurationPropertyName.adapt(setting, '.');
    for (var source : ConfigurationPropertySources.get(environment)) {
      ConfigurationProperty property = source.getConfigurationProperty(name);
      if (property != null) {
        return property.getOrigin() instanceof PropertySourceOrigin origin
                && origin.getOrigin() instanceof TextResourceOrigin text
                && !(text.getResource() instanceof ClassPathResource)
            ? Optional.of(
                SettingsFile.name(text.getResource())
                    + ", line "
                    + (text.getLocation().getLine() + 1))
            : Optional.empty();
      }
    }
    return Optional.empty();
  }
}
