package io.baton.app;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.baton.config.Settings;
import io.baton.operate.ApiGuard;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.actuate.autoconfigure.web.server.ManagementServerProperties;
import org.springframework.boot.autoconfigure.web.ServerProperties;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.MapConfigurationPropertySource;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.mock.web.MockFilterChain;
import org.springframework.mock.web.MockHttpServletRequest;
import org.springframework.mock.web.MockHttpServletResponse;
import org.yaml.snakeyaml.Yaml;

class ApiGuardTest {
  private static final Map<String, String> TOKEN = Map.of("baton.api.token", "s3cret");

  private static ApiGuard guard(Map<String, String> settings, byte... address) throws Exception {
    ServerProperties server = new ServerProperties();
    server.setAddress(InetAddress.getByAddress(address));
    Settings bound =
        new Binder(new MapConfigurationPropertySource(settings))
            .bindOrCreate("baton", Settings.class);
    new ManagementAddress(
        bound, server, new ManagementServerProperties(), new StandardEnvironment());
    return new ApiGuard(bound.api(), "", new ObjectMapper());
  }

  private static int status(Map<String, String> settings, String path, String... headers)
      throws Exception {
    return answer("POST", settings, path, headers).getStatus();
  }

  private static int statusOfGet(Map<String, String> settings, String path, String... headers)
      throws Exception {
    return answer("GET", settings, path, headers).getStatus();
  }

  private static MockHttpServletResponse answer(
      String method, Map<String, String> settings, String path, String... headers)
      throws Exception {
    var request = new MockHttpServletRequest(method, path);
    for (int i = 0; i < headers.length; i += 2) {
      request.addHeader(headers[i], headers[i + 1]);
    }
    var response = new MockHttpServletResponse();
    guard(settings, new byte[] {127, 0, 0, 1}).doFilter(request, response, new MockFilterChain());
    return response;
  }

  @Test
  void anotherAddressNeedsAToken() throws Exception {
    assertThatThrownBy(() -> guard(Map.of(), new byte[4])).hasMessageContaining("baton.api.token");
    assertThat(guard(TOKEN, new byte[4])).isNotNull();
  }

  @Test
  void theTokenGuardsTheApiButNotTheProbes() throws Exception {
    assertThat(status(TOKEN, "/api/topics/a")).isEqualTo(401);
    assertThat(status(TOKEN, "/api/topics/a", "Authorization", "Bearer wrong")).isEqualTo(401);
    assertThat(status(TOKEN, "/actuator/health/../../api/topics/a")).isEqualTo(401);
    assertThat(status(TOKEN, "/api/topics/a", "Authorization", "Bearer s3cret")).isEqualTo(200);
    assertThat(status(TOKEN, "/actuator/health/readiness")).isEqualTo(200);
  }

  @Test
  void eachRoleIsRefusedWhatItLacksOnEveryCall() throws Exception {
    List<String> roles = List.of("metrics", "read", "publish", "operate");
    Map<String, String> settings = new HashMap<>(TOKEN);
    for (String role : roles) {
      settings.put("baton.api.tokens.the-" + role + ".token", role + "-secret");
      settings.put("baton.api.tokens.the-" + role + ".role", role);
    }
    Map<String, List<String>> allowed = new HashMap<>();
    allowed.put("GET /actuator/prometheus", List.of("metrics", "read", "operate"));
    for (String odd :
        List.of(
            "GET /actuator/env",
            "POST /api/topics/a/messages;x",
            "POST /api/topics/a/%6dessages",
            "GET /api/topics/../../actuator/env",
            "GET /actuator/metrics/../env")) {
      allowed.put(odd, List.of());
    }
    Map<String, Map<String, Map<String, ?>>> api =
        new Yaml().load(getClass().getResourceAsStream("/baton/static/openapi.yaml"));
    api.get("paths")
        .forEach(
            (path, calls) ->
                calls.keySet().stream()
                    .filter(key -> !key.equals("parameters"))
                    .forEach(
                        method ->
                            allowed.put(
                                method.toUpperCase(Locale.ROOT)
                                    + " "
                                    + path.replace("{topic}", "a"),
                                method.equals("get")
                                    ? List.of("read", "operate")
                                    : List.of("operate"))));
    assertThat(allowed.replace("POST /api/topics/a/messages", List.of("publish"))).isNotNull();

    for (var call : allowed.entrySet()) {
      String[] words = call.getKey().split(" ");
      for (String role : roles) {
        assertThat(
                answer(words[0], settings, words[1], "Authorization", "Bearer " + role + "-secret")
                    .getStatus())
            .as("%s as %s", call.getKey(), role)
            .isEqualTo(call.getValue().contains(role) ? 200 : 403);
      }
      assertThat(answer(words[0], settings, words[1], "Authorization", "Bearer s3cret").getStatus())
          .isEqualTo(200);
    }
  }

  @Test
  void theProbesStayOpenBelowAContextPath() throws Exception {
    var request = new MockHttpServletRequest("GET", "/baton/actuator/health/readiness");
    request.setContextPath("/baton");
    var response = new MockHttpServletResponse();
    guard(TOKEN, new byte[4]).doFilter(request, response, new MockFilterChain());
    assertThat(response.getStatus()).isEqualTo(200);
  }

  @Test
  void anotherSiteIsRefused() throws Exception {
    assertThat(
            status(Map.of(), "/api", "Host", "localhost:8080", "Origin", "http://localhost:8080"))
        .isEqualTo(200);
    assertThat(status(Map.of(), "/api", "Host", "localhost:8080", "Origin", "http://localhost:9"))
        .isEqualTo(403);
    assertThat(
            status(Map.of(), "/api", "Sec-Fetch-Site", "cross-site", "Sec-Fetch-Dest", "document"))
        .isEqualTo(403);
    assertThat(status(Map.of(), "/api", "Host", "rebound.example", "Sec-Fetch-Site", "same-origin"))
        .isEqualTo(403);
  }

  @Test
  void everyStaticFileLoadsWithoutTheToken() throws Exception {
    Path root = Path.of("src/main/resources/baton/static");
    try (Stream<Path> files = Files.walk(root)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        assertThat(statusOfGet(TOKEN, "/" + root.relativize(file))).as("%s", file).isEqualTo(200);
      }
    }
    assertThat(statusOfGet(TOKEN, "/")).isEqualTo(200);
    assertThat(status(TOKEN, "/")).isEqualTo(401);
    assertThat(statusOfGet(Map.of(), "/", "Host", "rebound.example")).isEqualTo(403);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "/api/topics",
        "/actuator/prometheus",
        "/console/../api/topics",
        "/console/%2e%2e/api/topics",
        "/console/main.js/../../api/topics",
        "/api/topics;/console/main.js",
        "/api/topics/index.html"
      })
  void nothingElsePassesForAStaticFile(String path) throws Exception {
    assertThat(statusOfGet(TOKEN, path)).isEqualTo(401);
  }

  @Test
  void anotherSiteMayOnlyLinkToTheConsole() throws Exception {
    String[] link = {"Sec-Fetch-Site", "cross-site", "Sec-Fetch-Dest", "document"};
    String[] frame = {"Sec-Fetch-Site", "same-site", "Sec-Fetch-Dest", "iframe"};
    assertThat(statusOfGet(Map.of(), "/", link)).isEqualTo(200);
    assertThat(statusOfGet(Map.of(), "/api/topics/a/dead", link)).isEqualTo(403);
    assertThat(statusOfGet(Map.of(), "/", frame)).isEqualTo(403);
  }

  /** Over plain HTTP to another machine, a browser does not say that it asks for a frame. */
  @Test
  void theConsoleForbidsFramesAndForeignScripts() throws Exception {
    assertThat(answer("GET", TOKEN, "/").getHeader("Content-Security-Policy"))
        .contains("default-src 'none';", "script-src 'self';", "frame-ancestors 'none';")
        .doesNotContain("unsafe");
  }
}
