package io.baton.rig;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.baton.demo.Resource;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.WebSocket;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

/** A connection to Chromium's DevTools protocol, attached to one new tab. */
final class DevTools implements Resource, WebSocket.Listener {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final int PATIENCE_SECONDS = 120;

  private final Map<Integer, CompletableFuture<JsonNode>> pending = new ConcurrentHashMap<>();
  private final List<JsonNode> events = new CopyOnWriteArrayList<>();
  private final StringBuilder incoming = new StringBuilder();
  private final WebSocket socket;
  private String tab;
  private int lastId;

  DevTools(URI browser) {
    HttpClient client = HttpClient.newBuilder().proxy(HttpClient.Builder.NO_PROXY).build();
    socket = within(client.newWebSocketBuilder().buildAsync(browser, this));
    JsonNode target = call("Target.createTarget", Map.of("url", "about:blank")).get("targetId");
    tab =
        call("Target.attachToTarget", Map.of("targetId", target, "flatten", true))
            .get("sessionId")
            .asText();
  }

  synchronized JsonNode call(String method, Map<String, ?> params) {
    CompletableFuture<JsonNode> future = new CompletableFuture<>();
    pending.put(++lastId, future);
    var command = JSON.createObjectNode().put("id", lastId).put("method", method);
    command.set("params", JSON.valueToTree(params));
    if (tab != null) {
      command.put("sessionId", tab);
    }
    within(socket.sendText(command.toString(), true));
    JsonNode answer = within(future);
    if (answer.has("error")) {
      throw new IllegalStateException(method + " failed: " + answer.get("error"));
    }
    return answer.get("result");
  }

  /** The parameters of each such event so far. */
  List<JsonNode> events(String method) {
    return events.stream()
        .filter(event -> event.get("method").asText().equals(method))
        .map(event -> event.get("params"))
        .toList();
  }

  @Override
  public CompletionStage<?> onText(WebSocket from, CharSequence part, boolean last) {
    incoming.append(part);
    if (last) {
      try {
        JsonNode message = JSON.readTree(incoming.toString());
        if (message.has("id")) {
          pending.remove(message.get("id").asInt()).complete(message);
        } else {
          events.add(message);
        }
      } catch (JsonProcessingException e) {
        onError(from, e);
      }
      incoming.setLength(0);
    }
    from.request(1);
    return null;
  }

  @Override
  public void onError(WebSocket from, Throwable error) {
    pending.values().forEach(future -> future.completeExceptionally(error));
  }

  private static <T> T within(CompletableFuture<T> future) {
    return future.orTimeout(PATIENCE_SECONDS, SECONDS).join();
  }

  @Override
  public void close() {
    socket.abort();
  }
}
