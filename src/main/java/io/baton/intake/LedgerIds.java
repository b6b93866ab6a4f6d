package io.baton.intake;

import io.baton.support.RouteClient;
import org.apache.camel.Exchange;
import org.apache.camel.spi.IdempotentRepository;
import org.apache.camel.support.service.ServiceSupport;

/** The idempotent consumer's view of the ledger. It answers from what its group has read. */
final class LedgerIds extends ServiceSupport implements IdempotentRepository {
  @Override
  public boolean add(Exchange exchange, String key) {
    return RouteClient.attached(exchange, Group.class)
        .admit(RouteClient.attached(exchange, Candidate.class), exchange.getMessage());
  }

  @Override
  public boolean add(String key) {
    throw outsideTheRoute();
  }

  @Override
  public boolean contains(Exchange exchange, String key) {
    return !add(exchange, key);
  }

  @Override
  public boolean contains(String key) {
    throw outsideTheRoute();
  }

  /** Camel confirms before the commit, and only the commit records an id. */
  @Override
  public boolean confirm(String key) {
    return true;
  }

  /** A message that failed before it was staged has left nothing to remove. */
  @Override
  public boolean remove(String key) {
    return true;
  }

  @Override
  public void clear() {
    throw outsideTheRoute();
  }

  private static UnsupportedOperationException outsideTheRoute() {
    return new UnsupportedOperationException(
        "The ledger's ids come with their messages and go by baton.retention");
  }
}
