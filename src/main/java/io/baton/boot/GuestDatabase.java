package io.baton.boot;

import com.zaxxer.hikari.HikariConfigMXBean;
import com.zaxxer.hikari.HikariDataSource;
import io.baton.boot.listener.ListenerComponent;
import io.baton.config.Settings;
import io.baton.config.Topic;
import io.baton.ledger.Database;
import io.baton.support.Refusal;
import java.util.regex.Pattern;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.boot.jdbc.DataSourceBuilder;
import org.springframework.boot.jdbc.DataSourceUnwrapper;

/** Opens the ledger in an application: in its own database, or at {@code baton.datasource.url}. */
final class GuestDatabase {
  private static final Pattern IN_MEMORY = Pattern.compile("jdbc:h2:((tcp|ssl)://[^/]*/)?mem.*");

  private GuestDatabase() {}

  static Database open(Settings settings, ListableBeanFactory beans) {
    return settings.datasource().url() == null
        ? beside(ApplicationBeans.dataSource(beans), settings)
        : apart(settings);
  }

  private static Database apart(Settings settings) {
    for (Topic topic : settings.allTopics()) {
      if (topic.settings().transactional() && ListenerComponent.serves(topic)) {
        throw new Refusal(
            topic.setting("transactional")
                + " is true, but baton.datasource.url keeps the ledger out of the listener's transaction.",
            "Remove baton.datasource, so that the ledger is in the application's database.");
      }
    }
    Settings.Datasource own = settings.datasource();
    HikariDataSource pool = new HikariDataSource();
    pool.setJdbcUrl(checked(own.url(), settings));
    pool.setUsername(own.username());
    pool.setPassword(own.password());
    Pools.prepare(pool, settings);
    return new Database(pool, settings.lease(), settings.topics().size());
  }

  private static Database beside(DataSource source, Settings settings) {
    HikariDataSource pool =
        DataSourceUnwrapper.unwrap(source, HikariConfigMXBean.class, HikariDataSource.class);
    int transactions = Pools.transactions(settings);
    if (pool != null
        && pool.getMaximumPoolSize() > 0
        && transactions >= pool.getMaximumPoolSize()) {
      LoggerFactory.getLogger(GuestDatabase.class)
          .warn(
              "Transactional topics can take {} connections, which leaves none of the application's pool of {}."
                  + " Lower their concurrency, or enlarge the pool.",
              transactions,
              pool.getMaximumPoolSize());
    }
    HikariDataSource like = pool != null ? pool : derivedFrom(source);
    checked(like.getJdbcUrl(), settings);
    return Database.beside(source, like, settings.lease(), settings.topics().size());
  }

  private static HikariDataSource derivedFrom(DataSource source) {
    try {
      return DataSourceBuilder.derivedFrom(source).type(HikariDataSource.class).build();
    } catch (RuntimeException e) {
      throw noUrl(e);
    }
  }

  private static Refusal noUrl(@Nullable Throwable cause) {
    return new Refusal(
        "The application's DataSource does not tell its URL, which Baton needs for connections of its own.",
        "Set baton.datasource.url.",
        cause);
  }

  private static String checked(@Nullable String url, Settings settings) {
    if (url == null) {
      throw noUrl(null);
    }
    if (IN_MEMORY.matcher(url).matches() && !settings.allowInMemory()) {
      throw new Refusal(
          "The ledger's database is in memory, so a stop would lose every message that waits.",
          "Use a database server or a file. In a test, set baton.enabled=false or baton.allow-in-memory=true.");
    }
    return url;
  }
}
