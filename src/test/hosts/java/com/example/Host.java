package com.example;

import com.zaxxer.hikari.HikariDataSource;
import io.baton.api.BatonListener;
import java.sql.Connection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.slf4j.LoggerFactory;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.core.ConnectionCallback;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.messaging.handler.annotation.Header;
import org.springframework.stereotype.Component;
import org.springframework.util.ClassUtils;

/** Prints what it is and what it does, once its input ends. */
@SpringBootApplication
public class Host {
  /** A part of the application that has something to tell. */
  public interface Reporter {
    void report(Map<String, Object> facts) throws Exception;
  }

  /** Without Baton, the JVM passes over these annotations. */
  @Component
  record Listener(JdbcTemplate jdbc) {
    @BatonListener("${host.topic}")
    void on(@Header("msgID") String msgId) {
      jdbc.update("INSERT INTO seen (msg_id) VALUES (?)", msgId);
    }
  }

  public static void main(String[] args) throws Exception {
    ConfigurableApplicationContext application = SpringApplication.run(Host.class, args);
    System.out.println("started");
    System.in.read(); // The test says when.
    Map<String, Object> facts = new TreeMap<>();
    for (String name : application.getBeanDefinitionNames()) {
      facts.put("bean " + name, nameOf(application.getType(name)));
    }
    application.getBeansOfType(HikariDataSource.class).forEach((name, p) -> pool(name, p, facts));
    facts.put("context", application.getClass());
    facts.put("logs", LoggerFactory.getLogger("com.zaxxer.hikari").isInfoEnabled());
    for (Reporter reporter : application.getBeansOfType(Reporter.class).values()) {
      reporter.report(facts);
    }
    facts.forEach((name, value) -> System.out.println("fact " + name + " = " + value));
    System.out.println("reported");
  }

  private static String nameOf(Class<?> type) {
    return type == null
        ? ""
        : ClassUtils.getUserClass(type).getName().replaceAll("\\$(\\$|P).*", "");
  }

  private static void pool(String name, HikariDataSource pool, Map<String, Object> facts) {
    JdbcTemplate jdbc = new JdbcTemplate(pool);
    facts.put(
        "pool " + name,
        List.of(
            pool.getPoolName(),
            pool.getMaximumPoolSize(),
            pool.getConnectionTimeout(),
            pool.getDataSourceProperties()));
    facts.put(
        "session " + name,
        List.of(
            jdbc.execute((ConnectionCallback<Integer>) Connection::getNetworkTimeout),
            jdbc.queryForList(
                "SELECT name, setting FROM pg_settings WHERE source IN ('session', 'client') ORDER BY 1")));
    facts.put(
        "tables " + name,
        jdbc.queryForList(
            "SELECT tablename FROM pg_tables WHERE schemaname = 'public'"
                + " AND tablename NOT LIKE 'baton%' ORDER BY 1",
            String.class));
  }
}
