package com.example.web;

import com.example.Host;
import jakarta.servlet.Filter;
import jakarta.servlet.http.HttpServletResponse;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.flywaydb.core.Flyway;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.annotation.Order;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** Spring MVC behind Spring Security, with the actuator and a Flyway of its own. */
@Configuration(proxyBeanMethods = false)
class Shop {
  record Topic(String topicName) {}

  @RestController
  static class Topics {
    @GetMapping("/api/topics")
    Topic topics() {
      return new Topic("the host's own");
    }
  }

  @Bean
  @Order(1)
  SecurityFilterChain batonSecurity(HttpSecurity http) throws Exception {
    return http.securityMatcher("/baton/**").csrf(csrf -> csrf.disable()).build();
  }

  /** A filter with no order, such as a list of allowed addresses. */
  @Bean
  Filter stamp() {
    return (request, response, rest) -> {
      ((HttpServletResponse) response).setHeader("Shop", "seen");
      rest.doFilter(request, response);
    };
  }

  @Bean
  SecurityFilterChain security(HttpSecurity http) throws Exception {
    return http.authorizeHttpRequests(
            paths -> paths.requestMatchers("/actuator/**").permitAll().anyRequest().authenticated())
        .httpBasic(Customizer.withDefaults())
        .build();
  }

  @Bean
  Host.Reporter reporter(Flyway flyway, @Value("${server.port}") int port) {
    String login = "Basic " + Base64.getEncoder().encodeToString("user:secret".getBytes());
    return facts -> {
      facts.put("flyway", flyway.info().current().getScript());
      for (String path : List.of("/", "/api/topics", "/openapi.yaml", "/console/api.js")) {
        URI uri = URI.create("http://127.0.0.1:" + port + path);
        ask(HttpRequest.newBuilder(uri), "stranger " + path, facts);
        ask(HttpRequest.newBuilder(uri).header("Authorization", login), "user " + path, facts);
      }
    };
  }

  private static void ask(HttpRequest.Builder request, String name, Map<String, Object> facts)
      throws Exception {
    HttpResponse<String> answer =
        HttpClient.newBuilder()
            .proxy(HttpClient.Builder.NO_PROXY)
            .build()
            .send(request.build(), HttpResponse.BodyHandlers.ofString());
    facts.put(name, answer.statusCode() == 200 ? answer.body().strip() : answer.statusCode());
    facts.put(name + " headers", answer.headers().map().keySet());
  }
}
