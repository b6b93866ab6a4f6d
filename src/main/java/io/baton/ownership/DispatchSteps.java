package io.baton.ownership;

import static java.util.Objects.requireNonNull;

import io.baton.lane.Announcement;
import io.baton.lane.Work;
import io.baton.ownership.Dispatcher.Dispatch;
import io.baton.support.Pipe;
import java.util.List;
import org.apache.camel.Exchange;
import org.apache.camel.Predicate;
import org.apache.camel.Processor;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** The beans that the dispatch and failover templates name. */
@Configuration(proxyBeanMethods = false)
class DispatchSteps {
  /** Claims for the whole group at once, and makes the body a list with one item for each batch. */
  @Bean
  Processor batonClaim() {
    return exchange -> {
      Dispatch dispatch = dispatch(exchange);
      exchange.getMessage().setBody(List.of());
      if (dispatch.work() != null && dispatch.agreement().isOfMyLedger(dispatch.notice())) {
        Announcement announcement = dispatch.strategy().open(dispatch.notice());
        if (dispatch.work().claim(announcement)) {
          exchange.getMessage().setBody(announcement.slices());
        }
      }
    };
  }

  /** The ownership processor. */
  @Bean
  Predicate batonOwnership() {
    return exchange -> work(exchange).owns(slice(exchange).batch());
  }

  @Bean
  Processor batonLane() {
    return exchange -> work(exchange).offer(slice(exchange));
  }

  @Bean
  Processor batonAgree() {
    return exchange -> dispatch(exchange).agreement().hear(dispatch(exchange).notice());
  }

  @Bean
  Processor batonFollow() {
    return exchange -> dispatch(exchange).strategy().hear(dispatch(exchange).notice());
  }

  @Bean
  Processor batonTakeOver() {
    return exchange -> dispatch(exchange).strategy().failOver(dispatch(exchange).notice());
  }

  private static Announcement.Slice slice(Exchange exchange) {
    return (Announcement.Slice) exchange.getMessage().getBody();
  }

  private static Work work(Exchange exchange) {
    return requireNonNull(dispatch(exchange).work());
  }

  private static Dispatch dispatch(Exchange exchange) {
    return Pipe.attached(exchange, Dispatch.class);
  }
}
