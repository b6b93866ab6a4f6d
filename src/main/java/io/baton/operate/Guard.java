package io.baton.operate;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.baton.support.Refusal;
import io.baton.topic.Settings;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.net.InetAddress;
import java.security.MessageDigest;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.autoconfigure.web.ServerProperties;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.ProblemDetail;
import org.springframework.stereotype.Component;
import org.springframework.web.filter.OncePerRequestFilter;

/** Keeps other machines, and other web sites in the operator's browser, away from the API. */
@Component
final class Guard extends OncePerRequestFilter {
  private static final Pattern LOOPBACK_NAME =
      Pattern.compile("(?i)localhost|127(\\.\\d{1,3}){3}|\\[(::1|0:0:0:0:0:0:0:1)]");
  private static final Pattern PROBE = Pattern.compile("/actuator/health(/readiness|/liveness)?");

  private final @Nullable String token;
  private final ObjectMapper json;

  Guard(Settings settings, ServerProperties server, ObjectMapper json) {
    this.token = settings.api().token();
    this.json = json;
    InetAddress address = server.getAddress();
    if (token == null && (address == null || !address.isLoopbackAddress())) {
      throw new Refusal(
          "server.address is not a loopback address, and baton.api.token is not set.",
          "Set baton.api.token to a long random text, or anyone who reaches the port can skip messages.");
    }
  }

  @Override
  protected void doFilterInternal(
      HttpServletRequest request, HttpServletResponse response, FilterChain chain)
      throws IOException, ServletException {
    response.setHeader("X-Content-Type-Options", "nosniff");
    if (isFromAnotherSite(request)) {
      refuse(response, HttpStatus.FORBIDDEN, "Another web site may not call Baton.");
    } else if (PROBE.matcher(request.getRequestURI()).matches()) {
      chain.doFilter(request, response);
    } else if (token == null && !LOOPBACK_NAME.matcher(request.getServerName()).matches()) {
      // A site can point its own name at 127.0.0.1, and is then the same origin to the browser.
      refuse(response, HttpStatus.FORBIDDEN, "Call Baton as localhost, or set baton.api.token.");
    } else if (token != null && !bears(request, token)) {
      response.setHeader("WWW-Authenticate", "Bearer");
      refuse(
          response,
          HttpStatus.UNAUTHORIZED,
          "Send the header Authorization: Bearer and the value of baton.api.token.");
    } else {
      chain.doFilter(request, response);
    }
  }

  private static boolean isFromAnotherSite(HttpServletRequest request) {
    String site = request.getHeader("Sec-Fetch-Site");
    if (site != null) {
      boolean followedLink =
          "GET".equals(request.getMethod())
              && "document".equals(request.getHeader("Sec-Fetch-Dest"));
      return !site.equals("same-origin") && !site.equals("none") && !followedLink;
    }
    String origin = request.getHeader("Origin");
    return origin != null
        && !origin.replaceFirst("^https?://", "").equalsIgnoreCase(request.getHeader("Host"));
  }

  private static boolean bears(HttpServletRequest request, String token) {
    String given = requireNonNullElse(request.getHeader("Authorization"), "");
    return given.regionMatches(true, 0, "Bearer ", 0, 7)
        && MessageDigest.isEqual(given.substring(7).getBytes(UTF_8), token.getBytes(UTF_8));
  }

  private void refuse(HttpServletResponse response, HttpStatus status, String detail)
      throws IOException {
    response.setStatus(status.value());
    response.setContentType(MediaType.APPLICATION_PROBLEM_JSON_VALUE);
    json.writeValue(response.getOutputStream(), ProblemDetail.forStatusAndDetail(status, detail));
  }
}
