package io.baton.intake;

import io.baton.broker.ExchangePublisher;
import io.baton.message.Envelope;
import io.baton.message.Headers;
import io.baton.message.Unreadable;
import java.io.IOException;
import java.util.List;
import org.apache.camel.Message;

/** A message that came over HTTP, in the publish route. */
record Submission(Headers headers, Screening screening, ExchangePublisher publisher) {
  /** Refuses now what would go to the dead queue. Hooks could change that, and do not run here. */
  void check(Message message) throws InterruptedException {
    Envelope addressed = addressed(message);
    for (Screening.Forecast forecast :
        screening.hasHooks() ? List.<Screening.Forecast>of() : screening.forecast(addressed)) {
      if (forecast.fate() == Screening.Fate.REFUSED) {
        throw new Unreadable(forecast.text());
      }
    }
  }

  void publish(Message message) throws IOException, InterruptedException {
    publisher.publish(addressed(message));
  }

  private Envelope addressed(Message message) {
    return publisher.address(headers.readWithIds(message), screening.identity().readsRoutingKey());
  }
}
