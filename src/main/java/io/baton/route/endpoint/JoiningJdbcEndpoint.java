package io.baton.route.endpoint;

import javax.sql.DataSource;
import org.apache.camel.Component;
import org.apache.camel.Exchange;
import org.apache.camel.Producer;
import org.apache.camel.component.jdbc.JdbcEndpoint;
import org.apache.camel.component.jdbc.JdbcProducer;

/** Leaves the commit to the calling thread's transaction if there is one, and else commits. */
final class JoiningJdbcEndpoint extends JdbcEndpoint {
  private boolean askedToCommit;

  JoiningJdbcEndpoint(String uri, Component component, DataSource dataSource) {
    super(uri, component, dataSource);
  }

  /** Whether the URI says {@code resetAutoCommit=true} itself. */
  boolean askedToCommit() {
    return askedToCommit;
  }

  boolean canJoin() {
    return Transactions.canJoin(getDataSource());
  }

  private boolean inTransaction() {
    return Transactions.isOpenOn(getDataSource());
  }

  @Override
  public void setResetAutoCommit(boolean reset) {
    super.setResetAutoCommit(reset);
    askedToCommit = reset;
  }

  /** Camel asks before each statement, and on true commits whatever the connection holds. */
  @Override
  public boolean isResetAutoCommit() {
    return super.isResetAutoCommit() && !inTransaction();
  }

  @Override
  public Producer createProducer() {
    return new JdbcProducer(
        this, getDataSource(), getConnectionStrategy(), getReadSize(), getParameters()) {
      @Override
      public void process(Exchange exchange) throws Exception {
        // The start-up check cannot follow a URI that is computed from the message.
        if (exchange.isTransacted() && canJoin() && !inTransaction()) {
          throw new IllegalStateException(
              "This jdbc: step runs on another thread than the topic's transaction");
        }
        super.process(exchange);
      }
    };
  }
}
