package io.baton.fault;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.baton.api.BatonListener;
import io.baton.api.BatonMessage;
import io.baton.api.HopelessException;
import java.io.IOException;
import java.net.ConnectException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.jdbc.core.JdbcTemplate;

/** A service with Baton as its guest. Its listener books a list, and posts it to the receiver. */
@EnableAutoConfiguration(excludeName = "org.apache.camel.spring.boot.CamelAutoConfiguration")
public class ListeningApplication {
  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final JdbcTemplate jdbc;
  private final ObjectMapper json;

  @Value("${service.url}")
  private URI receiver;

  @Value("${service.books}")
  private boolean books;

  @Value("${baton.node.id}")
  private String node;

  ListeningApplication(JdbcTemplate jdbc, ObjectMapper json) {
    this.jdbc = jdbc;
    this.json = json;
  }

  public static void main(String[] args) {
    SpringApplication.run(ListeningApplication.class, args);
  }

  @BatonListener("${service.topic}")
  void on(List<BatonMessage> messages) throws IOException, InterruptedException {
    List<Map<String, Object>> items = new ArrayList<>();
    for (BatonMessage message : messages) {
      if (books) {
        jdbc.update(
            "INSERT INTO booking (msg_id, batch_no) VALUES (?, ?)",
            message.msgID(),
            message.batchNo());
      }
      items.add(
          Map.of(
              "msgID", message.msgID(),
              "batchNo", message.batchNo(),
              "position", message.position(),
              "epoch", message.epoch(),
              "attempt", message.attempt(),
              "headers", message.headers(),
              "body", json.readTree(message.body())));
    }
    HttpRequest request =
        HttpRequest.newBuilder(receiver)
            .header("batonNode", node)
            .POST(BodyPublishers.ofByteArray(json.writeValueAsBytes(items)))
            .build();
    int status = http.send(request, BodyHandlers.discarding()).statusCode();
    if (status == 422) {
      throw new HopelessException("The service will never take this");
    }
    if (status != 200) {
      throw new ConnectException("The service is away");
    }
  }
}
