package io.baton.route.endpoint;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** A user's HTTP service on loopback, which records what it gets. */
final class Receiver implements AutoCloseable {
  record Request(String method, String target, Headers headers, byte[] body) {}

  final List<Request> requests = new CopyOnWriteArrayList<>();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final HttpServer server;
  private volatile HttpHandler answer = call -> call.sendResponseHeaders(204, -1);

  Receiver(int port) {
    try {
      server =
          HttpServer.create(new InetSocketAddress(InetAddress.getByName("127.0.0.1"), port), 500);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    server.setExecutor(threads);
    server.createContext(
        "/",
        call -> {
          try (call) {
            requests.add(
                new Request(
                    call.getRequestMethod(),
                    call.getRequestURI().toString(),
                    call.getRequestHeaders(),
                    call.getRequestBody().readAllBytes()));
            answer.handle(call);
          }
        });
    server.start();
  }

  void answer(HttpHandler answer) {
    this.answer = answer;
  }

  int port() {
    return server.getAddress().getPort();
  }

  String url(String target) {
    return "http://127.0.0.1:" + port() + target;
  }

  Request last() {
    return requests.get(requests.size() - 1);
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
  }
}
