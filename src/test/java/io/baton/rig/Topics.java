package io.baton.rig;

import io.baton.config.Topic;
import io.baton.config.TopicSettings;
import java.util.HashMap;
import java.util.Map;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.MapConfigurationPropertySource;

/** Makes a topic from settings such as "retry.attempts=2". */
public final class Topics {
  private Topics() {}

  public static Topic with(String... settings) {
    Map<String, String> values = new HashMap<>();
    for (String setting : settings) {
      values.put("topic." + setting.split("=")[0], setting.split("=")[1]);
    }
    return new Topic(
        "orders",
        new Binder(new MapConfigurationPropertySource(values))
            .bindOrCreate("topic", TopicSettings.class));
  }
}
