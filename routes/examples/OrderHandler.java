package com.example;

import javax.sql.DataSource;
import org.apache.camel.Body;
import org.apache.camel.Handler;
import org.apache.camel.Header;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.stereotype.Component;

/**
 * Writes each message to a table in the ledger's database: exactly once, if the topic is
 * transactional. docs/handlers.md says how to compile and add it. Create the table first:
 *
 * <pre>
 * CREATE TABLE order_steps (
 *   msg_id VARCHAR(255) PRIMARY KEY, batch_no VARCHAR(255), batch_position BIGINT, body TEXT)
 * </pre>
 */
@Component("orderHandler")
public class OrderHandler {
  private final JdbcTemplate jdbc;

  public OrderHandler(DataSource dataSource) {
    jdbc = new JdbcTemplate(dataSource);
  }

  /** Runs for many batches at once. To return is success, and to throw is a failed attempt. */
  @Handler
  public void handle(
      @Header("msgID") String id,
      @Header("batchNo") String batch,
      @Header("batonPosition") long position,
      @Body String body) {
    jdbc.update("INSERT INTO order_steps VALUES (?, ?, ?, ?)", id, batch, position, body);
  }
}
