package io.baton.bench;

import io.baton.api.BatonListener;
import io.baton.api.BatonMessage;
import java.util.List;
import javax.management.JMException;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.jdbc.core.JdbcTemplate;

/** An application whose listener inserts its list in one statement, and tells the probe. */
@EnableAutoConfiguration(excludeName = "org.apache.camel.spring.boot.CamelAutoConfiguration")
public class InsertingHost {
  private final Probe probe = Probe.registered();
  private final JdbcTemplate jdbc;

  InsertingHost(JdbcTemplate jdbc) throws JMException {
    this.jdbc = jdbc;
  }

  public static void main(String[] args) {
    SpringApplication.run(InsertingHost.class, args);
  }

  @BatonListener("${topic}")
  void on(List<BatonMessage> messages) throws InterruptedException {
    jdbc.update(
        "INSERT INTO booking SELECT * FROM unnest(?::text[], ?::text[])",
        messages.stream().map(BatonMessage::msgID).toArray(String[]::new),
        messages.stream().map(BatonMessage::batchNo).toArray(String[]::new));
    for (BatonMessage message : messages) {
      probe.handle(message.msgID(), message.batchNo());
    }
  }
}
