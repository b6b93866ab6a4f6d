package io.baton.release;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.baton.demo.Child;
import io.baton.demo.NodeProcess;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.util.FileSystemUtils;

/** The release that users run, built from its commit once per machine and kept in the cache. */
public final class Release {
  static final String VERSION = "0.1";

  private static final String COMMIT = "cc2d1822f8049e98be5605b9e01741356665b16d";
  private static final Path PROJECT = Path.of("").toAbsolutePath();

  private Release() {}

  /** The unpacked jar, which has its libraries in the folder {@code lib} beside it. */
  public static Path jar() {
    return folder().resolve("baton.jar");
  }

  /** The jar as users have it. */
  public static Path packedJar() {
    return folder().resolve("packed.jar");
  }

  /** The files of the built-in templates, as a user of the release would have copied them. */
  public static List<Path> templates() throws IOException {
    try (Stream<Path> files = Files.list(folder().resolve("routes"))) {
      return files.filter(file -> file.toString().endsWith(".yaml")).sorted().toList();
    }
  }

  private static synchronized Path folder() {
    try {
      Path folder = cacheFolder().resolve("release-" + VERSION + "-" + COMMIT);
      if (Files.notExists(folder)) {
        requireCommit();
        System.out.println("Building release " + VERSION + " into " + folder);
        install(folder);
      }
      return folder;
    } catch (IOException e) {
      throw new UncheckedIOException(
          "Cannot build release " + VERSION + ". RIG_CACHE can name another folder for it.", e);
    }
  }

  /** Asks the launcher's script, so that the rule for this folder is written only once. */
  private static Path cacheFolder() throws IOException {
    Process shell =
        new ProcessBuilder("bash", "-c", ". scripts/servers.sh && cache_folder").start();
    String answer = new String(shell.getInputStream().readAllBytes(), UTF_8).strip();
    if (shell.onExit().join().exitValue() != 0) {
      throw new IOException(new String(shell.getErrorStream().readAllBytes(), UTF_8));
    }
    return PROJECT.resolve(answer);
  }

  private static void requireCommit() {
    try {
      run(PROJECT, "git", "cat-file", "-e", COMMIT + "^{commit}");
    } catch (IllegalStateException | UncheckedIOException e) {
      throw new IllegalStateException(
          ("Release %s is built from commit %s, which git does not find here. In a shallow clone,"
                  + " run `git fetch --unshallow`. Outside a clone, clone the repository first.")
              .formatted(VERSION, COMMIT),
          e);
    }
  }

  /** The folder appears by one rename, so a build that is interrupted leaves no half of it. */
  private static void install(Path folder) throws IOException {
    Path work = Files.createTempDirectory(Files.createDirectories(folder.getParent()), "building-");
    try {
      Files.move(build(work), folder, StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      if (Files.notExists(folder)) { // Otherwise another run on this machine was quicker.
        throw e;
      }
    } finally {
      FileSystemUtils.deleteRecursively(work);
    }
  }

  private static Path build(Path work) throws IOException {
    String archive = work.resolve("source.tar").toString();
    Path source = Files.createDirectory(work.resolve("source"));
    Path built = work.resolve("built");
    run(PROJECT, "git", "archive", "--output", archive, COMMIT);
    run(source, "tar", "-xf", archive);
    run(source, "mvn", "-B", "-q", "-Dmaven.test.skip=true", "package");
    run(
        source,
        NodeProcess.JAVA,
        "-Djarmode=tools",
        "-jar",
        "target/baton.jar",
        "extract",
        "--destination",
        built.toString());
    Files.move(source.resolve("routes"), built.resolve("routes"));
    Files.move(source.resolve("target/baton.jar"), built.resolve("packed.jar"));
    return built;
  }

  private static void run(Path folder, String... command) {
    Child.run(new ProcessBuilder(command).directory(folder.toFile()));
  }
}
