package io.baton.config;

import io.baton.support.Refusal;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationPropertiesBindHandlerAdvisor;
import org.springframework.boot.context.properties.bind.AbstractBindHandler;
import org.springframework.boot.context.properties.bind.BindContext;
import org.springframework.boot.context.properties.bind.BindHandler;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.ConfigurationProperty;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.core.convert.ConverterNotFoundException;
import org.springframework.core.env.ConfigurableEnvironment;

/** Watches Spring Boot bind {@link Settings}, so that no bean ever sees unchecked ones. */
public class SettingsBinding implements ConfigurationPropertiesBindHandlerAdvisor {
  private static final ConfigurationPropertyName ROOT = ConfigurationPropertyName.of("baton");

  private final ConfigurableEnvironment environment;

  SettingsBinding(ConfigurableEnvironment environment) {
    this.environment = environment;
  }

  @Override
  public BindHandler apply(BindHandler parent) {
    return new Handler(parent);
  }

  private final class Handler extends AbstractBindHandler {
    private final SettingNames known = new SettingNames();

    Handler(BindHandler parent) {
      super(parent);
    }

    @Override
    public <T> Bindable<T> onStart(
        ConfigurationPropertyName name, Bindable<T> target, BindContext context) {
      if (ROOT.isAncestorOf(name)) {
        known.add(
            name.toString(),
            isSection(target),
            List.class.isAssignableFrom(target.getType().toClass()));
      }
      return super.onStart(name, target, context);
    }

    @Override
    public Object onSuccess(
        ConfigurationPropertyName name, Bindable<?> target, BindContext context, Object result) {
      ConfigurationProperty property = context.getConfigurationProperty();
      if (ROOT.isAncestorOf(name) && result instanceof Duration && property != null) {
        // Spring would read "30" as milliseconds, which is seldom what was meant.
        String text = environment.resolvePlaceholders(property.getValue().toString()).strip();
        if (text.matches("\\+?0*[1-9]\\d*")) {
          throw new Refusal(
              name + " is " + text + ", which has no unit.",
              "Write " + text + "s, or use one of ms, m, h and d.");
        }
      }
      if (ROOT.isAncestorOf(name)
          && result instanceof String
          && property != null
          && name.getLastElement(ConfigurationPropertyName.Form.UNIFORM).equals("filter")) {
        // Camel's ${...} looks like Spring's placeholder, which would make "now" of ${date:now}.
        return property.getValue().toString().replace("\\${", "${");
      }
      return super.onSuccess(name, target, context, result);
    }

    @Override
    public @Nullable Object onFailure(
        ConfigurationPropertyName name, Bindable<?> target, BindContext context, Exception error)
        throws Exception {
      if (ROOT.isAncestorOf(name)
          && isSection(target)
          && error instanceof ConverterNotFoundException) {
        if (!"".equals(environment.getProperty(name.toString(), Object.class))) {
          throw new Refusal(
              name + " has a value, but it is a section of further settings.",
              "Put the value under one of the settings in docs/settings.md.");
        }
        // "orders:" with nothing under it asks for a topic with every default.
        return target.getType().toClass().isRecord()
            ? new Binder().bindOrCreate("defaults", target)
            : null;
      }
      return super.onFailure(name, target, context, error);
    }

    @Override
    public void onFinish(
        ConfigurationPropertyName name,
        Bindable<?> target,
        BindContext context,
        @Nullable Object result)
        throws Exception {
      if (result instanceof Settings settings) {
        known.refuseOthers(environment);
        SettingRules.check(settings);
      }
      super.onFinish(name, target, context, result);
    }

    private static boolean isSection(Bindable<?> target) {
      Class<?> type = target.getType().toClass();
      return type.isRecord() || Map.class.isAssignableFrom(type);
    }
  }
}
