package io.baton.app;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.baton.demo.Loopback;
import io.baton.demo.Resource;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;

/** Takes traces by OTLP over HTTP. The numbers are those of the fields in its trace.proto. */
final class OtlpReceiver implements Resource {
  record Span(
      String trace,
      String id,
      String parent,
      String name,
      long start,
      Map<String, Object> attributes,
      List<String> linkedTraces,
      String error) {}

  private final List<Span> spans = new CopyOnWriteArrayList<>();
  private final HttpServer server;

  OtlpReceiver() {
    try {
      server = HttpServer.create(Loopback.address(0), 0);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    server.createContext("/v1/traces", this::receive);
    server.start();
  }

  String url() {
    return "http://" + Loopback.HOST + ":" + server.getAddress().getPort() + "/v1/traces";
  }

  /** By their starts. The exporter sends the spans of one request in any order. */
  List<Span> spans() {
    return spans.stream().sorted(Comparator.comparingLong(Span::start)).toList();
  }

  private void receive(HttpExchange request) throws IOException {
    try (request) {
      for (Proto resource : new Proto(request.getRequestBody().readAllBytes()).all(1)) {
        for (Proto scope : resource.all(2)) {
          scope.all(2).forEach(span -> spans.add(span(span)));
        }
      }
      request.sendResponseHeaders(200, -1);
    }
  }

  private static Span span(Proto span) {
    Map<String, Object> attributes = new HashMap<>();
    for (Proto attribute : span.all(9)) {
      Proto value = attribute.one(2);
      attributes.put(
          attribute.one(1).text(),
          value.values(3).isEmpty() ? value.one(1).text() : value.values(3).get(0));
    }
    return new Span(
        span.one(1).hex(),
        span.one(2).hex(),
        span.one(4).hex(),
        span.one(5).text(),
        (long) span.values(7).get(0),
        attributes,
        span.all(13).stream().map(link -> link.one(1).hex()).toList(),
        span.one(15).one(2).text());
  }

  /** A message or a string in Protocol Buffers. */
  private record Proto(byte[] bytes) {
    List<Object> values(int field) {
      List<Object> found = new ArrayList<>();
      for (ByteBuffer in = ByteBuffer.wrap(bytes).order(LITTLE_ENDIAN); in.hasRemaining(); ) {
        long key = varint(in);
        Object value =
            switch ((int) key & 7) {
              case 0 -> varint(in);
              case 1 -> in.getLong();
              case 5 -> in.getInt();
              default -> {
                byte[] inner = new byte[(int) varint(in)];
                in.get(inner);
                yield new Proto(inner);
              }
            };
        if (key >> 3 == field) {
          found.add(value);
        }
      }
      return found;
    }

    List<Proto> all(int field) {
      return values(field).stream().map(Proto.class::cast).toList();
    }

    Proto one(int field) {
      return all(field).stream().findFirst().orElse(new Proto(new byte[0]));
    }

    String text() {
      return new String(bytes, UTF_8);
    }

    String hex() {
      return HexFormat.of().formatHex(bytes);
    }

    private static long varint(ByteBuffer in) {
      byte low = in.get();
      return low >= 0 ? low : (low & 0x7f) | varint(in) << 7;
    }
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
