package io.baton.demo;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/** A node as users run it: {@code java -jar}, with its settings as flags. */
public class NodeProcess implements Resource {
  /** Options that trade top speed for a quick start. */
  public static final List<String> QUICK_START =
      List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xms128m");

  public static final String JAVA =
      Path.of(System.getProperty("java.home"), "bin", "java").toString();

  private static final HttpClient HTTP =
      HttpClient.newBuilder()
          .version(HttpClient.Version.HTTP_1_1)
          .proxy(HttpClient.Builder.NO_PROXY)
          .build();

  private final String id;
  private final int port = Loopback.freePort();
  private final Child process;

  /**
   * How to start a node.
   *
   * @param folder its working folder, which holds {@code data} and {@code routes} by default
   */
  public record Launch(
      String id,
      Path jar,
      List<String> jvmOptions,
      Map<String, String> environment,
      Map<String, String> settings,
      Path folder,
      Path log) {}

  /** Starts the process and returns at once, so that several nodes can start side by side. */
  public NodeProcess(Launch launch) {
    id = launch.id();
    Map<String, String> settings = new TreeMap<>();
    settings.put("baton.node.id", id);
    settings.put("server.address", Loopback.HOST);
    settings.put("server.port", Integer.toString(port));
    settings.put("server.tomcat.basedir", launch.folder().resolve("tomcat").toString());
    settings.putAll(launch.settings());
    process = new Child("Node " + id, command(launch, settings), launch.log());
  }

  private static ProcessBuilder command(Launch launch, Map<String, String> settings) {
    try {
      Files.createDirectories(launch.folder());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    List<String> line = new ArrayList<>(List.of(JAVA, "-Djava.io.tmpdir=" + launch.folder()));
    line.addAll(launch.jvmOptions());
    line.addAll(List.of("-jar", launch.jar().toAbsolutePath().toString()));
    ProcessBuilder command = command(launch.folder(), line, settings);
    command.environment().putAll(launch.environment());
    return command;
  }

  /** Runs a Spring Boot program in a folder, with these settings and none of the shell's. */
  public static ProcessBuilder command(
      Path folder, List<String> program, Map<String, String> settings) {
    ProcessBuilder command = new ProcessBuilder().directory(folder.toFile());
    // Settings in the user's shell could point the node at servers that were not named for it.
    command.environment().keySet().removeIf(name -> name.matches("(BATON|SPRING|SERVER)_.*"));
    List<String> line = new ArrayList<>(program);
    settings.forEach(
        (name, value) -> {
          if (name.endsWith(".password")) { // Every user of the machine can read a command line.
            command.environment().put(name.toUpperCase(Locale.ROOT).replace('.', '_'), value);
          } else {
            line.add("--" + name + "=" + value);
          }
        });
    return command.command(line);
  }

  public String id() {
    return id;
  }

  public Child process() {
    return process;
  }

  public URI uri(String pathAndQuery) {
    return URI.create("http://" + Loopback.HOST + ":" + port + pathAndQuery);
  }

  public boolean isReady() {
    try {
      return get("/actuator/health/readiness").statusCode() == 200;
    } catch (UncheckedIOException notListening) {
      return false;
    }
  }

  public NodeProcess awaitReady() {
    process.await("ready", this::isReady);
    return this;
  }

  public HttpResponse<String> get(String pathAndQuery) {
    return send(HttpRequest.newBuilder(uri(pathAndQuery)));
  }

  public HttpResponse<String> send(HttpRequest.Builder request) {
    try {
      return HTTP.send(
          request.timeout(Duration.ofSeconds(30)).build(), HttpResponse.BodyHandlers.ofString());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException("Interrupted while calling node " + id, e);
    }
  }

  @Override
  public void close() {
    process.close();
  }
}
