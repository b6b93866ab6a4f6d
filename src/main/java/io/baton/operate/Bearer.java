package io.baton.operate;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.baton.config.Settings;
import io.baton.config.Settings.Role;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Whoever shows a token, and what they may call.
 *
 * @param role null for every right
 */
record Bearer(String name, String token, @Nullable Role role) {
  /** Stands for any caller of a node that has no token. */
  static final Bearer ANYONE = new Bearer("anonymous", "", null);

  // A path counts as it was sent, so that no escape or dot segment can pass for another.
  private static final Pattern API = Pattern.compile("/api/topics(/[a-z0-9-]+)*");
  private static final Pattern PUBLISH = Pattern.compile("/api/topics/[a-z0-9-]+/messages");
  private static final Pattern METRICS =
      Pattern.compile("/actuator/(prometheus|metrics(/[a-z]\\w*(\\.\\w+)*)?|health(/\\w+)*)");

  static List<Bearer> all(Settings.Api api) {
    List<Bearer> all = new ArrayList<>();
    if (api.token() != null) {
      all.add(new Bearer("baton.api.token", api.token(), null));
    }
    api.tokens()
        .forEach(
            (name, one) ->
                all.add(new Bearer(name, requireNonNull(one.token()), requireNonNull(one.role()))));
    return all;
  }

  boolean isShownBy(String authorization) {
    return authorization.regionMatches(true, 0, "Bearer ", 0, 7)
        && MessageDigest.isEqual(authorization.substring(7).getBytes(UTF_8), token.getBytes(UTF_8));
  }

  boolean may(String method, String path) {
    if (role == null) {
      return true;
    }
    boolean looks = method.equals("GET") || method.equals("HEAD");
    boolean metrics = looks && METRICS.matcher(path).matches();
    boolean publishes = PUBLISH.matcher(path).matches();
    boolean api = API.matcher(path).matches() && !publishes;
    return switch (role) {
      case METRICS -> metrics;
      case READ -> metrics || (api && looks);
      case OPERATE -> metrics || api;
      case PUBLISH -> publishes && method.equals("POST");
    };
  }

  String roleName() {
    return role == null ? "all" : role.name().toLowerCase(Locale.ROOT);
  }

  @Override
  public String toString() {
    return name;
  }
}
