package io.baton.node;

import io.baton.broker.DeadDesk;
import io.baton.broker.Publisher;
import io.baton.intake.Submission;
import io.baton.message.Envelope;
import io.baton.message.Identity;
import io.baton.message.Ids;
import io.baton.message.Unreadable;
import io.baton.support.Pipe;
import java.util.Optional;

/** What a started topic offers those who call it from outside. */
public record Desk(Identity identity, Pipe publishRoute, Publisher publisher, DeadDesk dead) {
  /**
   * Sends a message through the publish route.
   *
   * @throws Exception what the route threw
   */
  public void submit(Envelope message) throws Exception {
    Submission.send(publishRoute, message, identity, publisher);
  }

  /** Empty for a message that is dead because it has no usable ids. */
  public Optional<Ids> idsOf(Envelope message) {
    try {
      return Optional.of(identity.idsOf(message));
    } catch (Unreadable e) {
      return Optional.empty();
    }
  }
}
