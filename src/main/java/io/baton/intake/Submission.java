package io.baton.intake;

import io.baton.broker.ExchangePublisher;
import io.baton.message.Headers;
import io.baton.message.Identity;
import java.io.IOException;
import org.apache.camel.Message;

/** A message that came over HTTP, in the publish route. */
record Submission(Headers headers, Identity identity, ExchangePublisher publisher) {
  /** Refuses now, with the cause, what would otherwise go to the dead queue. */
  void check(Message message) {
    identity.of(headers.readWithIds(message));
  }

  void publish(Message message) throws IOException, InterruptedException {
    publisher.publish(headers.readWithIds(message));
  }
}
