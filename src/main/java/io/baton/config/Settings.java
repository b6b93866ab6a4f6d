package io.baton.config;

import static java.util.Objects.requireNonNullElse;

import io.baton.support.Refusal;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * Every {@code baton.*} setting.
 *
 * @param enabled Whether Baton runs in an application. Turn it off in tests that have no broker.
 * @param allowInMemory Whether an application may keep the ledger in memory, and lose it at a stop.
 * @param routes Folder of your YAML and XML routes. May be empty or absent.
 * @param reload Whether saved route files take effect without a restart.
 * @param lease How long a silent node keeps its batches.
 * @param retention How long a message's id is kept after it finishes.
 * @param retired Topics that no node runs any more, whose finished messages this node purges. The
 *     ledger of a node that had another id is topic@id.
 * @param managementUrl The broker's management API. Defaults to its host, port 15672 or 15671.
 * @param topics The topics by name: lower-case letters, digits and '-'.
 */
@ConfigurationProperties("baton")
public record Settings(
    @DefaultValue("true") boolean enabled,
    @DefaultValue Datasource datasource,
    @DefaultValue("false") boolean allowInMemory,
    @DefaultValue Node node,
    @DefaultValue Api api,
    @DefaultValue("./routes") Path routes,
    @DefaultValue("false") boolean reload,
    @DefaultValue("10s") Duration lease,
    @DefaultValue("7d") Duration retention,
    @DefaultValue List<String> retired,
    @Nullable String managementUrl,
    @DefaultValue Map<String, TopicSettings> topics) {

  /**
   * Who this process is.
   *
   * @param id Unique name of this node. Defaults to the host name.
   * @param ip Recorded with claims, and compared under pinned and lowest-ip. Defaults to the
   *     address that reaches the broker.
   */
  public record Node(@Nullable String id, @Nullable String ip) {
    /** The longest id, which the ledger's columns hold. */
    public static final int MAX_ID = 100;
  }

  /**
   * Who may call the HTTP API.
   *
   * @param token Bearer token with every right. Any address but loopback needs some token.
   * @param tokens Further tokens, each with a role. The audit shows their names.
   * @param enabled Whether an application serves the API and the console under /baton.
   */
  public record Api(
      @Nullable String token,
      @DefaultValue Map<String, Token> tokens,
      @DefaultValue("false") boolean enabled) {
    public boolean hasToken() {
      return token != null || !tokens.isEmpty();
    }

    @Override
    public String toString() {
      return "Api";
    }
  }

  /**
   * A bearer token with some of the rights.
   *
   * @param token A long random text.
   * @param role What it may do.
   */
  public record Token(@Nullable String token, @Nullable Role role) {
    @Override
    public String toString() {
      return "Token";
    }
  }

  /** What a token may do. */
  public enum Role {
    METRICS,
    READ,
    PUBLISH,
    OPERATE
  }

  /**
   * Where an application keeps the ledger, if not in its own database.
   *
   * @param url JDBC URL of the ledger's database.
   * @param username The user there.
   * @param password That user's password.
   */
  public record Datasource(
      @Nullable String url, @Nullable String username, @Nullable String password) {
    @Override
    public String toString() {
      return "Datasource";
    }
  }

  /** The topics, with their defaults filled in. */
  public List<Topic> allTopics() {
    return topics.entrySet().stream().map(e -> new Topic(e.getKey(), e.getValue())).toList();
  }

  /** The topic of that name, if there is one. */
  public Optional<Topic> topic(String name) {
    return Optional.ofNullable(topics.get(name)).map(found -> new Topic(name, found));
  }

  /** How long the topic keeps a message's id after it finishes. */
  public Duration retentionOf(Topic topic) {
    return requireNonNullElse(topic.settings().retention(), retention);
  }

  /** The node's id, or else the host name. */
  public String nodeId() {
    try {
      return node.id() != null ? node.id() : InetAddress.getLocalHost().getHostName();
    } catch (UnknownHostException e) {
      throw new Refusal(
          "This host's name does not resolve: " + e.getMessage(), "Set baton.node.id.", e);
    }
  }
}
