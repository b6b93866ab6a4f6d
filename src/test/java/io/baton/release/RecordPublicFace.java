package io.baton.release;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.baton.rig.Rig;
import java.io.IOException;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * Writes the lists of the public face from a running node of the release. It is no part of the
 * suite. Run it with {@code -Dit.test=RecordPublicFace} once {@link Release} names a new one.
 */
class RecordPublicFace {
  @RegisterExtension final Rig rig = new Rig();

  @Test
  void writeTheLists() throws Exception {
    Showcase showcase = new Showcase(rig, rig.nodes().jar(Release.jar()));
    assertThat(showcase.settings())
        .as("the settings that Showcase gives its node")
        .containsExactlyInAnyOrderElementsOf(settingsOfTheRelease());
    Files.createDirectories(PublicFace.LISTS);
    for (var list : PublicFace.of(showcase).entrySet()) {
      Files.write(PublicFace.LISTS.resolve(list.getKey()), list.getValue());
    }
  }

  /** A node does not list its settings, so these come from the record that its jar binds. */
  private static List<String> settingsOfTheRelease() throws IOException, ClassNotFoundException {
    URL[] jar = {Release.jar().toUri().toURL()};
    try (var loader = new URLClassLoader(jar, ClassLoader.getPlatformClassLoader());
        var metadata = loader.getResourceAsStream("META-INF/spring-configuration-metadata.json")) {
      String root = new ObjectMapper().readTree(metadata).requiredAt("/groups/0/type").asText();
      return settings("baton", loader.loadClass(root));
    }
  }

  private static List<String> settings(String name, Class<?> type) {
    if (!type.isRecord()) {
      return List.of(name);
    }
    List<String> names = new ArrayList<>();
    for (RecordComponent part : type.getRecordComponents()) {
      String dashed = part.getName().replaceAll("[A-Z]", "-$0").toLowerCase(Locale.ROOT);
      if (part.getType() == Map.class) {
        var topic = ((ParameterizedType) part.getGenericType()).getActualTypeArguments()[1];
        names.addAll(settings(name + "." + dashed + "." + Showcase.ANY_TOPIC, (Class<?>) topic));
      } else {
        names.addAll(settings(name + "." + dashed, part.getType()));
      }
    }
    return names;
  }
}
