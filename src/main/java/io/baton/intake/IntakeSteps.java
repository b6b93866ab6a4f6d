package io.baton.intake;

import io.baton.support.RouteClient;
import org.apache.camel.Processor;
import org.apache.camel.spi.IdempotentRepository;
import org.springframework.context.annotation.Bean;

/** The beans that the intake, ingress and publish templates name. */
public class IntakeSteps {
  @Bean
  Processor batonIdentify() {
    return exchange ->
        RouteClient.attached(exchange, Screening.class)
            .identify(RouteClient.attached(exchange, Candidate.class), exchange);
  }

  @Bean
  Processor batonAccept() {
    return exchange ->
        RouteClient.attached(exchange, Candidate.class).accept(exchange.getMessage());
  }

  @Bean
  Processor batonCheck() {
    return exchange ->
        RouteClient.attached(exchange, Submission.class).check(exchange.getMessage());
  }

  @Bean
  Processor batonPublish() {
    return exchange ->
        RouteClient.attached(exchange, Submission.class).publish(exchange.getMessage());
  }

  @Bean
  IdempotentRepository batonLedgerIds() {
    return new LedgerIds();
  }

  @Bean
  Processor batonStore() {
    return exchange ->
        RouteClient.attached(exchange, Group.class)
            .stage(RouteClient.attached(exchange, Candidate.class), exchange.getMessage());
  }
}
