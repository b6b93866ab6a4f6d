package io.baton.stall;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Replaces built-in templates with copies that have more steps. */
public final class Templates {
  private Templates() {}

  /** Copies the template to the folder, unless it is there, and adds a step before its first. */
  public static void addFirst(Path folder, String template, String step) throws IOException {
    insert(folder, template, "steps:\n", 10, step);
  }

  /** The same for a step that follows the one with this bean, at its depth. */
  static void addAfter(Path folder, String template, String bean, String step) throws IOException {
    String anchor = "ref: " + bean + "\n";
    String text = read(folder, template);
    int at = text.indexOf(anchor);
    insert(folder, template, anchor, at - text.lastIndexOf('\n', at) - 1 - 4, step);
  }

  private static void insert(Path folder, String template, String anchor, int indent, String step)
      throws IOException {
    String text = read(folder, template);
    assertThat(text).contains(anchor);
    int end = text.indexOf(anchor) + anchor.length();
    Files.writeString(
        folder.resolve(template + ".yaml"),
        text.substring(0, end) + step.indent(indent) + text.substring(end));
  }

  private static String read(Path folder, String template) throws IOException {
    Path copy = folder.resolve(template + ".yaml");
    return Files.readString(Files.exists(copy) ? copy : Path.of("routes", template + ".yaml"));
  }
}
