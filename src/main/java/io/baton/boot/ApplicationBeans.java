package io.baton.boot;

import static java.util.Objects.requireNonNull;

import com.rabbitmq.client.Address;
import io.baton.support.Contexts;
import io.baton.support.Refusal;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import javax.sql.DataSource;
import org.springframework.amqp.rabbit.connection.CachingConnectionFactory;
import org.springframework.amqp.rabbit.connection.ConnectionFactory;
import org.springframework.beans.BeanWrapper;
import org.springframework.beans.BeanWrapperImpl;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;

/** Chooses among the application's beans, or says what keeps Baton from choosing. */
final class ApplicationBeans {
  private ApplicationBeans() {}

  static DataSource dataSource(ListableBeanFactory beans) {
    String[] names = beans.getBeanNamesForType(DataSource.class);
    return target(
        Contexts.mainBean(beans, DataSource.class, "dataSource")
            .orElseThrow(
                () ->
                    new Refusal(
                        "Baton needs a database for its ledger, and the application has "
                            + (names.length == 0
                                ? "no DataSource."
                                : "several: " + List.of(names) + "."),
                        (names.length == 0 ? "Set spring.datasource.url" : "Mark one as @Primary")
                            + ", or set baton.datasource.url.")));
  }

  /** Transaction managers look through this proxy too. */
  private static DataSource target(DataSource source) {
    return source instanceof TransactionAwareDataSourceProxy proxy
        ? requireNonNull(proxy.getTargetDataSource())
        : source;
  }

  /** The manager on this pool. An application without any manager gets one. */
  static PlatformTransactionManager transactionManager(ListableBeanFactory beans, DataSource pool) {
    Map<String, PlatformTransactionManager> all =
        beans.getBeansOfType(PlatformTransactionManager.class);
    if (all.isEmpty()) {
      return new JdbcTransactionManager(pool);
    }
    List<PlatformTransactionManager> fitting =
        all.values().stream().filter(manager -> manages(manager, pool)).toList();
    return Contexts.mainBean(beans, PlatformTransactionManager.class, "transactionManager")
        .filter(fitting::contains)
        .or(() -> fitting.size() == 1 ? Optional.of(fitting.get(0)) : Optional.empty())
        .orElseThrow(
            () ->
                new Refusal(
                    "A topic is transactional, but %s of the transaction managers %s are on the ledger's DataSource."
                        .formatted(fitting.isEmpty() ? "none" : "several", all.keySet()),
                    "Give that DataSource one JdbcTransactionManager or JpaTransactionManager, or mark one as @Primary."));
  }

  /** The managers for JDBC, JPA and Hibernate have this property, but no common type with it. */
  private static boolean manages(PlatformTransactionManager manager, DataSource pool) {
    BeanWrapper properties = new BeanWrapperImpl(manager);
    return properties.isReadableProperty("dataSource")
        && properties.getPropertyValue("dataSource") instanceof DataSource source
        && target(source).equals(pool);
  }

  static CachingConnectionFactory connectionFactory(ListableBeanFactory beans) {
    return Contexts.mainBean(beans, ConnectionFactory.class, "rabbitConnectionFactory")
        .filter(CachingConnectionFactory.class::isInstance)
        .map(CachingConnectionFactory.class::cast)
        .or(() -> Contexts.mainBean(beans, CachingConnectionFactory.class, "connectionFactory"))
        .orElseThrow(
            () ->
                new Refusal(
                    "Baton cannot tell from the connection factories "
                        + List.of(beans.getBeanNamesForType(ConnectionFactory.class))
                        + " which broker to use.",
                    "Define one CachingConnectionFactory, or mark one as @Primary."));
  }

  /** The factory has no public getter for its list, which the application may have set in code. */
  static List<Address> addresses(CachingConnectionFactory factory) {
    return new DirectFieldAccessor(factory).getPropertyValue("addresses") instanceof List<?> list
        ? list.stream()
            .map(Address.class::cast)
            .map(one -> one.getPort() > 0 ? one : new Address(one.getHost(), usualPort(factory)))
            .toList()
        : List.of(new Address(factory.getHost(), factory.getPort()));
  }

  private static int usualPort(CachingConnectionFactory factory) {
    return com.rabbitmq.client.ConnectionFactory.portOrDefault(
        -1, factory.getRabbitConnectionFactory().isSSL());
  }
}
