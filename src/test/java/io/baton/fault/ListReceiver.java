package io.baton.fault;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.baton.demo.Call;
import io.baton.demo.Loopback;
import io.baton.demo.Recorder;
import io.baton.demo.Resource;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** An HTTP handler for {@code per-call}. It hands each item to the recorder as a call. */
final class ListReceiver implements Resource {
  private static final ObjectMapper JSON = new ObjectMapper();

  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final Recorder recorder;
  private final HttpServer server;

  ListReceiver(Recorder recorder) {
    this.recorder = recorder;
    try {
      server = HttpServer.create(Loopback.address(0), 0);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    server.setExecutor(threads);
    server.createContext("/", this::serve);
    server.start();
  }

  String url() {
    return "http://" + Loopback.HOST + ":" + server.getAddress().getPort() + "/handle";
  }

  private void serve(HttpExchange exchange) throws IOException {
    try (exchange) {
      byte[] items = exchange.getRequestBody().readAllBytes();
      long arrived = System.nanoTime();
      String node = exchange.getRequestHeaders().getFirst("batonNode");
      List<Call> request = new ArrayList<>();
      JSON.readTree(items).forEach(item -> request.add(call(item, node, arrived)));
      exchange.sendResponseHeaders(recorder.answer(request), -1);
    } catch (InterruptedException closing) {
      Thread.currentThread().interrupt();
    }
  }

  private static Call call(JsonNode item, String node, long arrived) {
    Map<String, List<String>> headers = new HashMap<>();
    item.get("headers").properties().forEach(h -> headers.put(h.getKey(), text(h.getValue())));
    headers.put("msgID", text(item.get("msgID")));
    headers.put("batchNo", text(item.get("batchNo")));
    headers.put("batonPosition", text(item.get("position")));
    headers.put("batonEpoch", text(item.get("epoch")));
    headers.put("batonAttempt", text(item.get("attempt")));
    headers.put("batonNode", List.of(node));
    return new Call(headers, item.get("body").toString().getBytes(UTF_8), arrived);
  }

  private static List<String> text(JsonNode value) {
    return List.of(value.asText());
  }

  @Override
  public void close() {
    threads.shutdownNow();
    server.stop(0);
  }
}
