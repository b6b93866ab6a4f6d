package io.baton.route.endpoint;

import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** How a data source stands to the transaction of a transactional handler. */
final class Transactions {
  private Transactions() {}

  static boolean canJoin(@Nullable DataSource source) {
    return source instanceof TransactionAwareDataSourceProxy;
  }

  /** Whether this thread has a transaction that the data source takes part in. */
  static boolean isOpenOn(@Nullable DataSource source) {
    return source instanceof TransactionAwareDataSourceProxy proxy
        && proxy.getTargetDataSource() != null
        && TransactionSynchronizationManager.isActualTransactionActive()
        && TransactionSynchronizationManager.hasResource(proxy.getTargetDataSource());
  }
}
