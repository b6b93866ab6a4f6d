package io.baton.forms;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.baton.demo.Loopback;
import io.baton.demo.Resource;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;

/** An HTTP handler that keeps a checksum of each body, where a recorder would keep the body. */
final class Checksums implements Resource {
  record Seen(String msgId, String batchNo, long checksum) {}

  private final List<Seen> seen = new CopyOnWriteArrayList<>();
  private final HttpServer server;

  Checksums() {
    try {
      server = HttpServer.create(Loopback.address(0), 128);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    server.createContext("/", this::serve);
    server.start();
  }

  String url() {
    return "http://" + Loopback.HOST + ":" + server.getAddress().getPort() + "/";
  }

  List<Seen> seen() {
    return List.copyOf(seen);
  }

  static long of(InputStream body) {
    CheckedInputStream in = new CheckedInputStream(body, new CRC32());
    try {
      in.transferTo(OutputStream.nullOutputStream());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return in.getChecksum().getValue();
  }

  private void serve(HttpExchange exchange) throws IOException {
    try (exchange) {
      var headers = exchange.getRequestHeaders();
      seen.add(
          new Seen(
              headers.getFirst("msgID"),
              headers.getFirst("batchNo"),
              of(exchange.getRequestBody())));
      exchange.sendResponseHeaders(200, -1);
    }
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
