package io.baton.route.endpoint;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import org.apache.camel.Endpoint;
import org.apache.camel.Exchange;
import org.apache.camel.Producer;
import org.apache.camel.RuntimeCamelException;
import org.apache.camel.component.sql.SqlComponent;
import org.apache.camel.component.sql.SqlEndpoint;
import org.apache.camel.component.sql.SqlOutputType;
import org.apache.camel.spi.annotations.Component;
import org.apache.camel.support.DefaultProducer;
import org.apache.camel.support.service.ServiceHelper;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanUtils;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

/**
 * camel-sql, which never commits a transactional handler's work halfway. With {@code batch=true} it
 * commits unless the exchange is marked as transacted, and the copies that {@code enrich} and
 * {@code circuitBreaker} make have lost that mark. Outside a transaction, it commits where the pool
 * would not.
 */
@Component("sql")
final class JoiningSqlComponent extends SqlComponent {
  @Override
  protected Endpoint createEndpoint(String uri, String remaining, Map<String, Object> parameters)
      throws Exception {
    SqlEndpoint joining =
        new SqlEndpoint(uri, this) {
          @Override
          public Producer createProducer() throws Exception {
            return new JoiningProducer(this, super.createProducer());
          }
        };
    // The component has no hook for another class of endpoint.
    BeanUtils.copyProperties(super.createEndpoint(uri, remaining, parameters), joining);
    return joining;
  }

  private static final class JoiningProducer extends DefaultProducer {
    private final SqlEndpoint sql;
    private final Producer statement;
    private volatile @Nullable Boolean autoCommit;

    JoiningProducer(SqlEndpoint sql, Producer statement) {
      super(sql);
      this.sql = sql;
      this.statement = statement;
    }

    @Override
    public void process(Exchange exchange) throws Exception {
      if (Transactions.isOpenOn(sql.getDataSource())) {
        exchange.getExchangeExtension().setTransacted(true);
        statement.process(exchange);
      } else if (sql.getOutputType() == SqlOutputType.StreamList || commitsItself()) {
        statement.process(exchange);
      } else {
        processAndCommit(exchange);
      }
    }

    private boolean commitsItself() throws SQLException {
      Boolean known = autoCommit;
      if (known == null) {
        try (Connection connection = sql.getDataSource().getConnection()) {
          known = connection.getAutoCommit();
          autoCommit = known;
        }
      }
      return known;
    }

    private void processAndCommit(Exchange exchange) {
      new TransactionTemplate(new JdbcTransactionManager(sql.getDataSource()))
          .executeWithoutResult(
              status -> {
                try {
                  statement.process(exchange);
                } catch (Exception e) {
                  throw RuntimeCamelException.wrapRuntimeException(e);
                }
              });
    }

    @Override
    protected void doInit() {
      ServiceHelper.initService(statement);
    }

    @Override
    protected void doStart() {
      // camel-sql tries each body as a Map, twice for each parameter. Camel would search all its
      // converters every time, since it remembers a miss only from this stricter method.
      sql.getCamelContext()
          .getTypeConverter()
          .convertTo(Map.class, sql.createExchange(), "{}".getBytes(UTF_8));
      ServiceHelper.startService(statement);
    }

    @Override
    protected void doStop() {
      ServiceHelper.stopService(statement);
    }
  }
}
