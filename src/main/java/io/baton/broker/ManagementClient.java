package io.baton.broker;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.baton.route.endpoint.Failures;
import io.baton.support.Deadline;
import io.baton.support.Ip;
import io.baton.support.RouteClient;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import org.apache.camel.Exchange;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.web.util.UriUtils;

/** The broker's management API, through the management route. Its answers lag, and may be odd. */
public final class ManagementClient {
  private static final Logger LOG = LoggerFactory.getLogger(ManagementClient.class);
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final Duration TIMEOUT = Duration.ofSeconds(3);

  /** Only these are asked for, since a broker may ignore paging and answers end at 1 MiB. */
  private static final String COLUMNS = "queue.name,queue.vhost,channel_details.peer_host";

  private static final String QUEUE_COLUMNS =
      "name,arguments,members,policy,operator_policy,effective_policy_definition";

  private static final int PAGE_SIZE = 500;
  private static final int MAX_PAGES = 100;

  /** The authorization is a supplier so that no text made from this record can show it. */
  public record Login(String url, String vhost, Supplier<String> authorization) {}

  /** A consumer. The broker does not always say from where it is connected. */
  public record Listed(@Nullable Ip peerHost) {}

  private final RouteClient route;
  private final Login login;

  public ManagementClient(RouteClient route, Login login) {
    this.route = route;
    this.login = login;
  }

  /** The consumer of exactly this queue, if the API lists one. */
  public Optional<Listed> consumerOf(String queue) throws IOException {
    String path =
        "consumers/"
            + segment(login.vhost())
            + "?columns="
            + COLUMNS
            + "&page_size="
            + PAGE_SIZE
            + "&page=";
    for (int page = 1; page <= MAX_PAGES; page++) {
      JsonNode reply = get(path + page);
      for (JsonNode consumer : items(reply)) {
        JsonNode of = consumer.path("queue");
        if (queue.equals(of.path("name").textValue())
            && login.vhost().equals(of.path("vhost").textValue())) {
          return Optional.of(
              new Listed(
                  Ip.parse(consumer.path("channel_details").path("peer_host").asText())
                      .orElse(null)));
        }
      }
      if (page >= reply.path("page_count").asInt(1)) {
        break;
      }
    }
    return Optional.empty();
  }

  /** The keys with which the queue is bound to the exchange. */
  Set<String> boundKeys(String exchange, String queue) throws IOException {
    Set<String> keys = new TreeSet<>();
    items(
            get(
                "bindings/"
                    + segment(login.vhost())
                    + "/e/"
                    + segment(exchange)
                    + "/q/"
                    + segment(queue)))
        .forEach(binding -> keys.add(binding.path("routing_key").asText()));
    return keys;
  }

  String vhost() {
    return login.vhost();
  }

  /** The broker's version, or an empty text if it does not say. */
  String version() throws IOException {
    return get("overview?disable_stats=true&columns=rabbitmq_version")
        .path("rabbitmq_version")
        .asText();
  }

  /** A queue's arguments and members, and its policies if the statistics have them. */
  JsonNode queue(String name) throws IOException {
    JsonNode queue =
        get("queues/" + segment(login.vhost()) + "/" + segment(name) + "?columns=" + QUEUE_COLUMNS);
    if (!name.equals(queue.path("name").textValue())) {
      throw new IOException("The answer does not describe the queue " + name);
    }
    return queue;
  }

  JsonNode policies() throws IOException {
    return items(get("policies/" + segment(login.vhost())));
  }

  JsonNode operatorPolicies() throws IOException {
    return items(get("operator-policies/" + segment(login.vhost())));
  }

  private static JsonNode items(JsonNode reply) throws IOException {
    JsonNode items = reply.isArray() ? reply : reply.path("items");
    if (!items.isArray()) {
      throw new IOException("The answer is no list, or has more than 1 MiB");
    }
    return items;
  }

  private static String segment(String name) {
    return UriUtils.encode(name, UTF_8);
  }

  private JsonNode get(String path) throws IOException {
    Exchange exchange = route.newExchange();
    exchange
        .getMessage()
        .setHeader(Exchange.HTTP_URI, login.url().replaceFirst("(/api)?/*$", "") + "/api/" + path);
    exchange.getMessage().setHeader("Authorization", login.authorization().get());
    Deadline deadline = Deadline.in(TIMEOUT);
    exchange.setProperty(Deadline.PROPERTY, deadline.nanoTime());
    route.send(exchange);
    if (exchange.getException() != null) {
      throw new IOException(
          deadline.passed()
              ? "No answer from " + login.url() + " within " + TIMEOUT.toSeconds() + " s"
              : Failures.describe(exchange.getException()));
    }
    try {
      return JSON.readTree(
          requireNonNullElse(exchange.getMessage().getBody(byte[].class), new byte[0]));
    } catch (JsonProcessingException e) {
      // The exception is not attached as the cause, since it would hide the hint below.
      LOG.debug("Could not read an answer", e);
      throw new IOException("The answer is no JSON; check baton.management-url");
    }
  }
}
