package io.baton.fault;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.baton.demo.Broker;
import io.baton.rig.Rig;
import java.io.IOException;
import java.io.InputStream;
import java.net.Proxy;
import java.net.URI;
import java.net.URLConnection;
import java.util.Base64;

/** Looks at a private cluster's quorum queues, and splits that cluster. */
final class Quorum {
  private Quorum() {}

  /** Waits until the queue is on three members, and returns the number of the one that leads. */
  static int awaitLeaderOfThree(Broker member, String queue) {
    URI uri = member.managementUrl().orElseThrow().resolve("/api/queues/%2F/" + queue);
    JsonNode state =
        Rig.await(queue + " on three members")
            .ignoreExceptionsInstanceOf(IOException.class)
            .until(() -> read(uri), q -> q.path("members").size() == 3 && q.hasNonNull("leader"));
    return Integer.parseInt(state.get("leader").asText().replaceAll("\\D", ""));
  }

  /**
   * Cuts a member off from the others while an Erlang expression runs on it. Erlang's nodes refuse
   * each other as long as their cookies differ.
   */
  static void cutOff(Broker member, String meanwhile) {
    member.control(
        "eval",
        """
        Peers = rabbit_nodes:list_members() -- [node()],
        [erlang:set_cookie(Peer, apart) || Peer <- Peers],
        [erlang:disconnect_node(Peer) || Peer <- Peers],
        %s,
        [] = [Peer || Peer <- Peers, lists:member(Peer, nodes())],
        [erlang:set_cookie(Peer, erlang:get_cookie()) || Peer <- Peers],
        [net_adm:ping(Peer) || Peer <- Peers].
        """
            .formatted(meanwhile));
  }

  private static JsonNode read(URI uri) throws IOException {
    URLConnection connection = uri.toURL().openConnection(Proxy.NO_PROXY);
    String login = Base64.getEncoder().encodeToString("guest:guest".getBytes(UTF_8));
    connection.setRequestProperty("Authorization", "Basic " + login);
    connection.setRequestProperty("Accept", "application/json");
    connection.setReadTimeout(30_000);
    try (InputStream body = connection.getInputStream()) {
      return new ObjectMapper().readTree(body);
    }
  }
}
