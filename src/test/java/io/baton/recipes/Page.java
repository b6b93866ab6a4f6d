package io.baton.recipes;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.yaml.snakeyaml.Yaml;

/** The YAML blocks of docs/recipes.md. */
record Page(List<String> blocks) {
  private static final Pattern BLOCK = Pattern.compile("(?ms)^```yaml\\R(.*?)^```");

  static Page read() throws IOException {
    String text = Files.readString(Path.of("docs", "recipes.md"));
    return new Page(BLOCK.matcher(text).results().map(block -> block.group(1)).toList());
  }

  /** Makes the blocks, as they stand, the settings of the node that starts in this folder. */
  void install(Path folder) throws IOException {
    Files.createDirectories(folder);
    Files.writeString(folder.resolve("application.yaml"), String.join("---\n", blocks));
  }

  /** Each topic's settings, by its name. */
  Map<String, Map<String, String>> topics() {
    Map<String, Map<String, String>> topics = new HashMap<>();
    for (String block : blocks) {
      Map<String, Map<String, Map<String, Map<String, String>>>> yaml = new Yaml().load(block);
      topics.putAll(yaml.get("baton").get("topics"));
    }
    return topics;
  }
}
