package io.baton.operate;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.baton.config.Settings;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.ProblemDetail;
import org.springframework.web.filter.OncePerRequestFilter;

/** Keeps other machines, and other web sites in the operator's browser, away from the API. */
public final class ApiGuard extends OncePerRequestFilter {
  /** The request's attribute with the name that the audit gives its caller. */
  static final String WHO = "batonWho";

  private static final Pattern LOOPBACK_NAME =
      Pattern.compile("(?i)localhost|127(\\.\\d{1,3}){3}|\\[(::1|0:0:0:0:0:0:0:1)]");
  private static final Pattern PROBE = Pattern.compile("/actuator/health(/readiness|/liveness)?");

  /**
   * The files that are the same on every node. The console must load before it can ask for a token.
   */
  private static final Pattern STATIC_FILE =
      Pattern.compile("/?|/(index\\.html|openapi\\.yaml|console/[a-z]+\\.(js|css|svg))");

  /**
   * The console runs only its own files, calls only its own node, and turns no text into markup.
   */
  private static final String CONTENT_POLICY =
      "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
          + "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
          + "require-trusted-types-for 'script'; trusted-types 'none'";

  private static final Map<String, String> HEADERS =
      Map.of(
          "Content-Security-Policy", CONTENT_POLICY,
          "X-Frame-Options", "DENY",
          "X-Content-Type-Options", "nosniff",
          "Cross-Origin-Opener-Policy", "same-origin",
          "Cross-Origin-Resource-Policy", "same-origin",
          "Referrer-Policy", "same-origin",
          "Cache-Control", "no-store");

  private final List<Bearer> bearers;
  private final String base;
  private final ObjectMapper json;

  /**
   * @param base where an application has mounted the API, or empty in a node, whose probes are open
   */
  public ApiGuard(Settings.Api api, String base, ObjectMapper json) {
    bearers = Bearer.all(api);
    this.base = base;
    this.json = json;
  }

  @Override
  protected void doFilterInternal(
      HttpServletRequest request, HttpServletResponse response, FilterChain chain)
      throws IOException, ServletException {
    HEADERS.forEach(response::setHeader);
    if (isFromAnotherSite(request) && !isLinkToTheConsole(request)) {
      refuse(response, HttpStatus.FORBIDDEN, "Another web site may not call Baton.");
    } else if (base.isEmpty() && PROBE.matcher(path(request)).matches()) {
      chain.doFilter(request, response);
    } else if (bearers.isEmpty() && !LOOPBACK_NAME.matcher(request.getServerName()).matches()) {
      // A site can point its own name at 127.0.0.1, and is then the same origin to the browser.
      refuse(response, HttpStatus.FORBIDDEN, "Call Baton as localhost, or set baton.api.token.");
    } else if (isStaticFile(request) || admits(request, response)) {
      chain.doFilter(request, response);
    }
  }

  /** Answers the request if it does not. */
  private boolean admits(HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    String shown = requireNonNullElse(request.getHeader("Authorization"), "");
    Bearer bearer =
        bearers.isEmpty()
            ? Bearer.ANYONE
            : bearers.stream().filter(one -> one.isShownBy(shown)).findAny().orElse(null);
    if (bearer == null) {
      response.setHeader("WWW-Authenticate", "Bearer");
      refuse(
          response,
          HttpStatus.UNAUTHORIZED,
          "Send the header Authorization: Bearer and the value of baton.api.token, or of one of baton.api.tokens.");
      return false;
    }
    response.setHeader("Baton-Role", bearer.roleName());
    request.setAttribute(WHO, bearer.name());
    String path = path(request);
    if (bearer.may(
        request.getMethod(), path.startsWith(base) ? path.substring(base.length()) : "")) {
      return true;
    }
    refuse(
        response,
        HttpStatus.FORBIDDEN,
        "The token "
            + bearer.name()
            + " has the role "
            + bearer.roleName()
            + ", which may not make this call.");
    return false;
  }

  private static boolean isFromAnotherSite(HttpServletRequest request) {
    String site = request.getHeader("Sec-Fetch-Site");
    if (site != null) {
      return !site.equals("same-origin") && !site.equals("none");
    }
    String origin = request.getHeader("Origin");
    return origin != null
        && !origin.replaceFirst("^https?://", "").equalsIgnoreCase(request.getHeader("Host"));
  }

  /** A link may not lead into the API, where even a GET of the dead queue costs the broker work. */
  private boolean isLinkToTheConsole(HttpServletRequest request) {
    return isStaticFile(request) && "document".equals(request.getHeader("Sec-Fetch-Dest"));
  }

  /** As it was sent, so that no escape or dot segment can pass for a file or a probe. */
  private static String path(HttpServletRequest request) {
    return request.getRequestURI().substring(request.getContextPath().length());
  }

  private boolean isStaticFile(HttpServletRequest request) {
    return ("GET".equals(request.getMethod()) || "HEAD".equals(request.getMethod()))
        && path(request).startsWith(base)
        && STATIC_FILE.matcher(path(request).substring(base.length())).matches();
  }

  private void refuse(HttpServletResponse response, HttpStatus status, String detail)
      throws IOException {
    response.setStatus(status.value());
    response.setContentType(MediaType.APPLICATION_PROBLEM_JSON_VALUE);
    json.writeValue(response.getOutputStream(), ProblemDetail.forStatusAndDetail(status, detail));
  }
}
