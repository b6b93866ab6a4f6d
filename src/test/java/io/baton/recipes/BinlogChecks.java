package io.baton.recipes;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.rabbitmq.client.AMQP.BasicProperties;
import io.baton.demo.Call;
import java.util.List;
import java.util.Map;

/** The readers of MySQL's binary log, with messages built in their shapes. */
final class BinlogChecks {
  private BinlogChecks() {}

  static void canal(Recipe recipe) throws Exception {
    recipe.declareExchange("direct");
    String two = "[{\"id\":\"7\",\"state\":\"placed\"},{\"id\":\"8\",\"state\":\"placed\"}]";
    String wasPlaced = "[{\"state\":\"placed\"}]";
    String wasPaid = "[{\"state\":\"paid\"}]";
    List<String> messages =
        List.of(
            fetched(77, "orders", "INSERT", two, "null"),
            fetched(77, "invoices", "INSERT", two, "null"),
            fetched(77, "orders", "UPDATE", row("paid"), wasPlaced),
            fetched(77, "orders", "UPDATE", row("shipped"), wasPaid),
            fetched(77, "orders", "UPDATE", row("shipped"), wasPaid), // Equal in every byte.
            fetched(78, "orders", "UPDATE", row("paid"), wasPlaced), // Fetched again.
            fetched(78, "orders", "DELETE", row("shipped"), "null"));
    for (String message : messages) {
      var properties = new BasicProperties.Builder().contentType("text/plain").deliveryMode(2);
      recipe.publish(recipe.exchange(), "shop", properties.priority(0), message);
    }

    recipe.expect(
        1,
        1,
        call -> change(call, "/data/0/state"),
        Map.of(
            "shop/orders",
            List.of("INSERT placed", "UPDATE paid", "UPDATE shipped", "DELETE shipped"),
            "shop/invoices",
            List.of("INSERT placed")));
    assertIdsAreDigests(recipe);
  }

  private static String row(String state) {
    return "[{\"id\":\"7\",\"state\":\"" + state + "\"}]";
  }

  private static String fetched(int fetch, String table, String type, String data, String old) {
    return """
        {"data":%s,"database":"shop","es":1767225600000,"gtid":"","id":%d,"isDdl":false,\
        "mysqlType":{"id":"int","state":"varchar(20)"},"old":%s,"pkNames":["id"],"sql":"",\
        "sqlType":{"id":4,"state":12},"table":"%s","ts":%d,"type":"%s"}"""
        .formatted(data, fetch, old, table, 1767225600000L + fetch, type);
  }

  static void maxwell(Recipe recipe) throws Exception {
    recipe.declareExchange("fanout");
    List<String> transaction =
        List.of(
            changed("orders", "insert", "\"xoffset\":0", 7, "placed"),
            changed("orders", "insert", "\"xoffset\":1", 8, "placed"),
            changed("orders", "update", "\"xoffset\":2", 7, "paid"),
            changed("orders", "update", "\"xoffset\":3", 7, "placed"),
            changed("orders", "update", "\"xoffset\":4", 7, "paid"),
            changed("invoices", "insert", "\"xoffset\":5", 7, "open"),
            changed("orders", "delete", "\"commit\":true", 7, "paid"));
    // Maxwell stops after three rows, and then begins the transaction again.
    for (List<String> run : List.of(transaction.subList(0, 3), transaction)) {
      for (String message : run) {
        var properties = new BasicProperties.Builder().deliveryMode(2);
        String routingKey = "shop." + Recipe.json(message).get("table").asText();
        recipe.publish(recipe.exchange(), routingKey, properties, message);
      }
    }

    recipe.expect(
        3,
        0,
        call -> change(call, "/data/state"),
        Map.of(
            "shop/orders/7",
            List.of("insert placed", "update paid", "update placed", "update paid", "delete paid"),
            "shop/orders/8",
            List.of("insert placed"),
            "shop/invoices/7",
            List.of("insert open")));
    assertIdsAreDigests(recipe);
  }

  private static String changed(String table, String type, String place, int id, String state) {
    String before = state.equals("paid") ? "placed" : "paid";
    String old = type.equals("update") ? ",\"old\":{\"state\":\"" + before + "\"}" : "";
    return """
        {"database":"shop","table":"%s","type":"%s","ts":1767225600,"xid":512,%s,\
        "data":{"id":%d,"state":"%s"}%s}"""
        .formatted(table, type, place, id, state, old);
  }

  private static String change(Call call, String statePointer) {
    JsonNode body = Recipe.json(call.body());
    return body.get("type").asText() + " " + body.at(statePointer).asText();
  }

  private static void assertIdsAreDigests(Recipe recipe) {
    assertThat(recipe.recorder().calls().stream().map(Call::msgId))
        .doesNotHaveDuplicates()
        .allMatch(id -> id.matches("[0-9a-f]{64}"));
  }
}
