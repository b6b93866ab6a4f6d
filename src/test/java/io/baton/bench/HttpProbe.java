package io.baton.bench;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.net.InetAddress;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.impl.bootstrap.HttpServer;
import org.apache.hc.core5.http.impl.bootstrap.ServerBootstrap;
import org.apache.hc.core5.http.io.SocketConfig;
import org.apache.hc.core5.http.io.entity.EntityUtils;
import org.apache.hc.core5.io.CloseMode;

/** A service that only tells a probe. It is lean, since it shares the cores with the node. */
final class HttpProbe implements AutoCloseable {
  private static final JsonFactory JSON = new JsonFactory();

  final Probe probe = new Probe();
  private final HttpServer server;

  HttpProbe() throws IOException {
    server =
        ServerBootstrap.bootstrap()
            .setLocalAddress(InetAddress.getLoopbackAddress())
            .setSocketConfig(SocketConfig.custom().setTcpNoDelay(true).setBacklogSize(256).build())
            .setRequestRouter(
                (head, unused) ->
                    (request, response, context) -> {
                      take(request);
                      response.setCode(204);
                    })
            .create();
    server.start();
  }

  String url() {
    return "http://127.0.0.1:" + server.getLocalPort() + "/";
  }

  private void take(ClassicHttpRequest request) throws IOException {
    try {
      if (request.containsHeader("msgID")) {
        EntityUtils.consume(request.getEntity());
        probe.handle(
            request.getFirstHeader("msgID").getValue(),
            request.getFirstHeader("batchNo").getValue());
      } else {
        takeItems(request);
      }
    } catch (InterruptedException e) {
      throw new IOException(e);
    }
  }

  private void takeItems(ClassicHttpRequest request) throws IOException, InterruptedException {
    try (JsonParser json = JSON.createParser(request.getEntity().getContent())) {
      json.nextToken();
      while (json.nextToken() == JsonToken.START_OBJECT) {
        String msgId = null;
        for (String field; (field = json.nextFieldName()) != null; json.skipChildren()) {
          json.nextToken();
          if (field.equals("msgID")) {
            msgId = json.getText();
          } else if (field.equals("batchNo")) {
            probe.handle(msgId, json.getText());
          }
        }
      }
    }
  }

  @Override
  public void close() {
    server.close(CloseMode.IMMEDIATE);
  }
}
