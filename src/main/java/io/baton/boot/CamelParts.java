package io.baton.boot;

import io.baton.boot.listener.ListenerComponent;
import io.baton.boot.listener.Listeners;
import io.baton.call.DeliverySteps;
import io.baton.cluster.DispatchSteps;
import io.baton.intake.IntakeSteps;
import io.baton.route.endpoint.HandlerComponents;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;

/** The beans that the built-in templates and the handlers' URIs name, apart from the broker's. */
@Import({IntakeSteps.class, DispatchSteps.class, DeliverySteps.class, HandlerComponents.class})
public class CamelParts {
  @Bean(ListenerComponent.SCHEME)
  ListenerComponent listenerComponent(Listeners listeners) {
    return new ListenerComponent(listeners);
  }
}
