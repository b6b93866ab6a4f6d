package io.baton.app;

import io.baton.route.RouteErrors;
import io.baton.support.Refusal;
import java.io.IOException;
import java.util.List;
import org.springframework.boot.env.YamlPropertySourceLoader;
import org.springframework.core.env.PropertySource;
import org.springframework.core.io.Resource;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;

/**
 * Reads a YAML file of settings, and names it if it is broken. The parser does not know the name,
 * and its own text quotes a line that may be secret.
 */
final class SettingsFile extends YamlPropertySourceLoader {
  private static volatile boolean inUse;

  /**
   * Spring Boot finds this class in every application, but only the node's files are its to read.
   */
  static void use() {
    inUse = true;
  }

  @Override
  public String[] getFileExtensions() {
    return inUse ? super.getFileExtensions() : new String[0];
  }

  @Override
  public List<PropertySource<?>> load(String name, Resource resource) throws IOException {
    try {
      return super.load(name, resource);
    } catch (YAMLException e) {
      String problem =
          e instanceof MarkedYAMLException marked
              ? " at line " + (marked.getProblemMark().getLine() + 1) + ": " + marked.getProblem()
              : ": " + RouteErrors.reason(e);
      throw new Refusal(
          "The settings file " + name(resource) + " is broken" + problem,
          "Mend the file, and save it as UTF-8.");
    }
  }

  static String name(Resource resource) {
    try {
      return resource.getFile().toPath().toAbsolutePath().normalize().toString();
    } catch (IOException notAFile) {
      return resource.getDescription();
    }
  }
}
