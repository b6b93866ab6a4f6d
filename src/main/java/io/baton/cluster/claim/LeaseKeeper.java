package io.baton.cluster.claim;

import static java.util.Objects.requireNonNull;

import io.baton.ledger.Leases;
import io.baton.ledger.Ledger;
import io.baton.ledger.Roster;
import io.baton.support.Deadline;
import io.baton.support.Loop;
import io.baton.support.Outage;
import io.baton.support.Scheduler;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.dao.DataAccessException;

/**
 * Renews the leases of all of a node's topics together, reads the others', and gives each topic its
 * roll. It does nothing that can take long, so that no topic holds up another's lease.
 */
public final class LeaseKeeper {
  /** Four renewals in a row can be late before the lanes pause. */
  private static final Duration RENEW_EVERY = Duration.ofMillis(200);

  /** The pace while a member is suspect, so that it is expelled as soon as its second is over. */
  private static final Duration RENEW_ON_ALERT = Duration.ofMillis(40);

  /** Many leases can change at once, each with a commit. The rest wait for the next renewal. */
  private static final Duration TELL_FOR = Duration.ofMillis(100);

  private final Leases leases;
  private final String process;
  private final Outage outage;
  private final Loop loop;
  private final Set<ClaimStrategy> topics = ConcurrentHashMap.newKeySet();

  public LeaseKeeper(Leases leases, String process, Outage outage, Scheduler scheduler) {
    this.leases = leases;
    this.process = process;
    this.outage = outage;
    loop = scheduler.loop("baton.leases", this::step);
  }

  void add(ClaimStrategy topic) {
    topics.add(topic);
    loop.start();
  }

  /** A step that is under way may still reach the topic. */
  void remove(ClaimStrategy topic) {
    topics.remove(topic);
  }

  void readNow() {
    loop.wake();
  }

  private Duration step() {
    List<ClaimStrategy> all = List.copyOf(topics);
    if (all.isEmpty()) {
      outage.recovered(this);
      return Loop.UNTIL_WOKEN;
    }
    boolean alert = false;
    try {
      Map<ClaimStrategy, ClaimStrategy.Active> renewed = new HashMap<>();
      all.forEach(topic -> topic.toRenew().ifPresent(active -> renewed.put(topic, active)));
      long sentAt = System.nanoTime();
      leases.renew(process, renewed.keySet().stream().map(ClaimStrategy::ledger).toList());
      Deadline enough = Deadline.in(TELL_FOR);
      for (var each : renewed.entrySet()) {
        if (alert) {
          break;
        }
        each.getKey().tell(each.getValue().tenure());
        alert = enough.passed();
      }
      Map<Ledger, Roster.Roll> rolls =
          leases.rolls(all.stream().map(ClaimStrategy::ledger).toList());
      for (ClaimStrategy topic : all) {
        alert |= topic.see(requireNonNull(rolls.get(topic.ledger())), renewed.get(topic), sentAt);
      }
      outage.recovered(this);
    } catch (DataAccessException e) {
      all.forEach(ClaimStrategy::databaseIsAway);
      outage.failed(this, e);
    }
    return alert ? RENEW_ON_ALERT : RENEW_EVERY;
  }
}
