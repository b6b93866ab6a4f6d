package io.baton.boot;

import javax.sql.DataSource;
import javax.sql.XADataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.jdbc.DataSourceAutoConfiguration;
import org.springframework.boot.autoconfigure.jdbc.JdbcConnectionDetails;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.jdbc.EmbeddedDatabaseConnection;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Condition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.context.annotation.Conditional;
import org.springframework.core.type.AnnotatedTypeMetadata;

/**
 * For an application that has no database but Baton's. Spring Boot would take the JDBC libraries
 * that Baton brings along as an order to make a DataSource, and stop the start for want of a URL.
 */
@AutoConfiguration(before = DataSourceAutoConfiguration.class)
@Conditional(NoDatabaseAutoConfiguration.NoUrl.class)
@ConditionalOnMissingBean({DataSource.class, JdbcConnectionDetails.class})
public class NoDatabaseAutoConfiguration {
  /** Spring Boot makes no DataSource where a bean is declared with this type, even a null one. */
  @Bean
  @Nullable XADataSource batonNoDataSource() {
    return null;
  }

  static final class NoUrl implements Condition {
    @Override
    public boolean matches(ConditionContext context, AnnotatedTypeMetadata metadata) {
      return !Binder.get(context.getEnvironment())
              .bind("spring.datasource", Bindable.mapOf(String.class, Object.class))
              .isBound()
          && EmbeddedDatabaseConnection.get(context.getClassLoader())
              == EmbeddedDatabaseConnection.NONE;
    }
  }
}
