package io.baton.cluster;

import io.baton.broker.Notice;
import io.baton.broker.Will;
import io.baton.cluster.NoticeDispatcher.Dispatch;
import io.baton.lane.Announcement;
import io.baton.support.RouteClient;
import java.util.List;
import java.util.Optional;
import org.apache.camel.Exchange;
import org.apache.camel.Predicate;
import org.apache.camel.Processor;
import org.springframework.context.annotation.Bean;

/** The beans that the dispatch and failover templates name. */
public class DispatchSteps {
  /** Claims for the whole group at once, and makes the body a list with one item for each batch. */
  @Bean
  Processor batonClaim() {
    return exchange -> {
      Dispatch dispatch = dispatch(exchange);
      Optional<Engine.Share> share = dispatch.listener().announced(dispatch.notice());
      share.ifPresent(claimed -> RouteClient.attach(exchange, Engine.Share.class, claimed));
      exchange.getMessage().setBody(share.map(Engine.Share::slices).orElse(List.of()));
    };
  }

  @Bean
  Predicate batonOwnership() {
    return exchange -> share(exchange).owns(slice(exchange));
  }

  @Bean
  Processor batonLane() {
    return exchange -> share(exchange).offer(slice(exchange));
  }

  @Bean
  Processor batonAgree() {
    return exchange -> dispatch(exchange).handshake().hear(dispatch(exchange).notice());
  }

  @Bean
  Processor batonFollow() {
    return exchange -> dispatch(exchange).listener().hear(dispatch(exchange).notice());
  }

  @Bean
  Processor batonTakeOver() {
    return exchange -> {
      Notice will = dispatch(exchange).notice();
      dispatch(exchange).listener().willFired(will.text(Will.PROCESS), will.number(Will.NUMBER));
    };
  }

  private static Announcement.Slice slice(Exchange exchange) {
    return (Announcement.Slice) exchange.getMessage().getBody();
  }

  private static Engine.Share share(Exchange exchange) {
    return RouteClient.attached(exchange, Engine.Share.class);
  }

  private static Dispatch dispatch(Exchange exchange) {
    return RouteClient.attached(exchange, Dispatch.class);
  }
}
