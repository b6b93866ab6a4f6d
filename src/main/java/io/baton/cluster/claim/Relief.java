package io.baton.cluster.claim;

import io.baton.call.HandlerHealth;
import io.baton.cluster.Engine;
import io.baton.config.Topic;
import io.baton.ledger.HandlerStates;
import io.baton.ledger.Roster;
import io.baton.ledger.model.Member;
import io.baton.support.Deadline;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Has a member whose handler is down hand its batches to those whose handler is up. It is then
 * relieved: it accepts no batches, and borrows one for each probe. If none is up, it keeps them.
 */
final class Relief {
  /** In an outage that all share, the others notice its start and its end within this time. */
  private static final Duration SETTLE = Duration.ofSeconds(2);

  /** A loan that has led to no probe by then is given back. */
  private static final Duration LOAN_PATIENCE = Duration.ofSeconds(2);

  private final Topic topic;
  private final Member member;
  private final HandlerStates states;
  private final HandlerHealth health;
  private final Engine engine;

  /** Null unless this handler is down and another is up. */
  private @Nullable Deadline relievedFrom;

  private @Nullable Deadline loanEnds;

  Relief(Topic topic, Member member, HandlerStates states, HandlerHealth health, Engine engine) {
    this.topic = topic;
    this.member = member;
    this.states = states;
    this.health = health;
    this.engine = engine;
  }

  /** Acts on a roll. */
  void see(List<Roster.Lease> leases) {
    boolean down = health.isDown();
    if (!down || leases.stream().noneMatch(this::couldRelieve)) {
      relievedFrom = null;
    } else if (relievedFrom == null) {
      relievedFrom = Deadline.in(SETTLE);
      engine.outage().probeSoon();
    }
    boolean relieved = relievedFrom != null && relievedFrom.passed();
    if (relieved && !health.isRelieved()) {
      LoggerFactory.getLogger(Relief.class)
          .warn(
              "Another node's handler is up, so this node hands its batches over. topic={}",
              topic.name());
    }
    health.setRelieved(relieved);
    for (Roster.Lease lease : leases) {
      if (lease.member().id() == member.id() && lease.handler() != null) {
        update(lease.handler(), down, relieved && engine.outage().isLoanDue(), leases.size());
      }
    }
  }

  private boolean couldRelieve(Roster.Lease lease) {
    return lease.member().id() != member.id()
        && lease.accepting()
        && lease.handler() != null
        && !lease.handler().down();
  }

  private void update(HandlerStates.State told, boolean down, boolean needsBatch, int members) {
    String loan = told.loan();
    if (loan != null && loanEnds == null) {
      // Under a rate, each other member may have taken a slot ahead of the probe's.
      loanEnds = Deadline.in(LOAN_PATIENCE.plus(topic.callInterval().multipliedBy(members + 1L)));
    }
    if (loan != null && needsBatch && loanEnds != null && !loanEnds.passed()) {
      engine.lookFor(loan);
    } else if (!told.equals(new HandlerStates.State(down, needsBatch, null))) {
      if (loan != null && needsBatch) {
        engine.outage().missedProbe(); // Or a member that cannot probe would borrow without end.
      }
      states.tell(member, down, needsBatch && loan == null);
      loanEnds = null;
    }
  }
}
