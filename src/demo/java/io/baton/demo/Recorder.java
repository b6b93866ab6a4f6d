package io.baton.demo;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** An HTTP handler that remembers every call. It answers 200 until it is told otherwise. */
public final class Recorder implements Resource {
  private static final int ACCEPT_BACKLOG = 1024;

  static {
    // The JDK's server otherwise delays small answers, and drops idle connections past 200.
    System.setProperty("sun.net.httpserver.nodelay", "true");
    System.setProperty("sun.net.httpserver.maxIdleConnections", "4096");
  }

  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final HttpServer server;
  private final List<Call> calls = new ArrayList<>();
  private final List<Handled> handled = new ArrayList<>();
  private final Set<String> handledIds = new HashSet<>();
  private volatile Behaviour behaviour = call -> 200;

  private volatile @Nullable String retryAfter;

  /** What the handler does with a call. */
  @FunctionalInterface
  public interface Behaviour {
    /** Returns the HTTP status. It may block: each call has a thread of its own. */
    int answer(Call call) throws InterruptedException;
  }

  /** A call that the handler answered with success, whether or not its node lived to hear it. */
  public record Handled(Call call, long answeredNanos) {}

  public Recorder() {
    try {
      server = HttpServer.create(Loopback.address(0), ACCEPT_BACKLOG);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    server.setExecutor(threads);
    server.createContext("/", this::serve);
    server.start();
  }

  /** The value for a topic's {@code handler} setting. */
  public String url() {
    return "http://" + Loopback.HOST + ":" + server.getAddress().getPort() + "/handle";
  }

  public void behave(Behaviour behaviour) {
    this.behaviour = behaviour;
  }

  /** From now on, each answer carries this Retry-After header. */
  public void retryAfter(String value) {
    retryAfter = value;
  }

  /** Every call in order of arrival, also those that failed or are still running. */
  public synchronized List<Call> calls() {
    return List.copyOf(calls);
  }

  /** The calls that succeeded, in the order in which they did. */
  public synchronized List<Handled> handled() {
    return List.copyOf(handled);
  }

  /** How many different messages have been handled. */
  public synchronized int handledIds() {
    return handledIds.size();
  }

  public Map<String, Long> handledByNode() {
    return handled().stream()
        .collect(Collectors.groupingBy(h -> h.call().node(), TreeMap::new, Collectors.counting()));
  }

  private void serve(HttpExchange exchange) throws IOException {
    try (exchange) {
      byte[] body = exchange.getRequestBody().readAllBytes();
      Call call = new Call(exchange.getRequestHeaders(), body, System.nanoTime());
      if (call.header("msgID") == null) { // Not from a node: a browser, perhaps.
        exchange.sendResponseHeaders(400, -1);
        return;
      }
      int status = answer(List.of(call));
      String wait = retryAfter;
      if (wait != null) {
        exchange.getResponseHeaders().set("Retry-After", wait);
      }
      exchange.sendResponseHeaders(status, -1);
    } catch (InterruptedException closing) {
      Thread.currentThread().interrupt();
    }
  }

  /** Records the messages of one request, which succeed or fail together, and gives its status. */
  public int answer(List<Call> request) throws InterruptedException {
    arrived(request);
    int status = 200;
    for (Call call : request) {
      status = behaviour.answer(call);
      if (status / 100 != 2) {
        return status;
      }
    }
    succeeded(request);
    return status;
  }

  private synchronized void arrived(List<Call> request) {
    calls.addAll(request);
  }

  private synchronized void succeeded(List<Call> request) {
    long now = System.nanoTime();
    for (Call call : request) {
      handled.add(new Handled(call, now));
      handledIds.add(call.msgId());
    }
  }

  @Override
  public void close() {
    threads.shutdownNow();
    server.stop(0);
  }
}
