package io.baton.rig;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.baton.demo.Loopback;
import io.baton.demo.Resource;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Stands in for the broker's management API on loopback, and remembers what it was asked. */
public final class ManagementMock implements Resource {
  /** The target is the path and query as they were sent, still encoded. */
  public record Request(String target, String authorization) {}

  public record Reply(int status, String body) {}

  /** It may block: each request has a thread of its own. */
  public interface Behaviour {
    Reply answer(Request request) throws IOException, InterruptedException;
  }

  private final List<Request> requests = new CopyOnWriteArrayList<>();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final HttpServer server;
  private final int port = Loopback.freePort();
  private volatile Behaviour behaviour = request -> new Reply(200, "[]");

  public ManagementMock() {
    // The JDK reads these once, when its first server starts, and the recorder depends on them.
    System.setProperty("sun.net.httpserver.nodelay", "true");
    System.setProperty("sun.net.httpserver.maxIdleConnections", "4096");
    try {
      server = HttpServer.create(Loopback.address(port), 0);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    server.setExecutor(threads);
    server.createContext("/", this::serve);
    server.start();
  }

  public String url() {
    return "http://" + Loopback.HOST + ":" + port;
  }

  public void behave(Behaviour behaviour) {
    this.behaviour = behaviour;
  }

  public void reply(int status, String body) {
    behave(request -> new Reply(status, body));
  }

  public List<Request> requests() {
    return List.copyOf(requests);
  }

  private void serve(HttpExchange exchange) throws IOException {
    try (exchange) {
      Request request =
          new Request(
              exchange.getRequestURI().toString(),
              exchange.getRequestHeaders().getFirst("Authorization"));
      requests.add(request);
      Reply reply = behaviour.answer(request);
      byte[] body = reply.body().getBytes(UTF_8);
      exchange.sendResponseHeaders(reply.status(), body.length == 0 ? -1 : body.length);
      exchange.getResponseBody().write(body);
    } catch (InterruptedException closing) {
      Thread.currentThread().interrupt();
    }
  }

  /** From now on, connections are refused. */
  @Override
  public void close() {
    threads.shutdownNow();
    server.stop(0);
  }
}
