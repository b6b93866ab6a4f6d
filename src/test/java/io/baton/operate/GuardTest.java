package io.baton.operate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.baton.topic.Settings;
import java.net.InetAddress;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.web.ServerProperties;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.MapConfigurationPropertySource;
import org.springframework.mock.web.MockFilterChain;
import org.springframework.mock.web.MockHttpServletRequest;
import org.springframework.mock.web.MockHttpServletResponse;

class GuardTest {
  private static final Map<String, String> TOKEN = Map.of("baton.api.token", "s3cret");

  private static Guard guard(Map<String, String> settings, byte... address) throws Exception {
    ServerProperties server = new ServerProperties();
    server.setAddress(InetAddress.getByAddress(address));
    return new Guard(
        new Binder(new MapConfigurationPropertySource(settings))
            .bindOrCreate("baton", Settings.class),
        server,
        new ObjectMapper());
  }

  private static int status(Map<String, String> settings, String path, String... headers)
      throws Exception {
    var request = new MockHttpServletRequest("POST", path);
    for (int i = 0; i < headers.length; i += 2) {
      request.addHeader(headers[i], headers[i + 1]);
    }
    var response = new MockHttpServletResponse();
    guard(settings, new byte[] {127, 0, 0, 1}).doFilter(request, response, new MockFilterChain());
    return response.getStatus();
  }

  @Test
  void anotherAddressNeedsAToken() throws Exception {
    assertThatThrownBy(() -> guard(Map.of(), new byte[4])).hasMessageContaining("baton.api.token");
    assertThat(guard(TOKEN, new byte[4])).isNotNull();
  }

  @Test
  void theTokenGuardsAllButTheProbes() throws Exception {
    assertThat(status(TOKEN, "/api/topics/a")).isEqualTo(401);
    assertThat(status(TOKEN, "/api/topics/a", "Authorization", "Bearer wrong")).isEqualTo(401);
    assertThat(status(TOKEN, "/actuator/health/../../api/topics/a")).isEqualTo(401);
    assertThat(status(TOKEN, "/api/topics/a", "Authorization", "Bearer s3cret")).isEqualTo(200);
    assertThat(status(TOKEN, "/actuator/health/readiness")).isEqualTo(200);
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
}
