package io.baton.ledger;

import io.baton.support.Outage;
import io.baton.support.Problems;
import io.baton.support.Refusal;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DuplicateKeyException;

/**
 * One topic's part of the ledger. A method that throws Spring's {@code DataAccessException} has met
 * an outage, and may be repeated.
 */
public final class Ledger {
  private final String id;
  private final int number;
  private final Leases allLeases;
  private final Timeline timeline;
  private final Outage outage;
  private final Problems problems;
  private final DeadCopies deadCopies;
  private final Arrivals arrivals;
  private final IntakeState intake;
  private final CallSlots slots;
  private final HandlerStates handlers;
  private final Backlog backlog;
  private final Claims claims;
  private final Roster roster;
  private final Reports reports;
  private final Gaps gaps;
  private final Retention retention;
  private final Replica replica;
  private final OperatorCommands commands;
  private final Sql sql;
  private final Archive archive;
  private final Outcomes outcomes;
  private final Outcomes transactionalOutcomes;
  private final HandlerSession handlerSession;
  private volatile Roster.@Nullable Roll lastRoll;
  private volatile long emptyAfter = -1;

  private Ledger(String topic, String id, Sql sql, LeaseConnection leases, Database database) {
    this.outage = database.outage();
    this.id = id;
    number = sql.topic();
    allLeases = database.leases();
    timeline = new Timeline(sql);
    problems = new Problems(topic);
    deadCopies = new DeadCopies(sql);
    arrivals = new Arrivals(sql);
    intake = new IntakeState(sql);
    slots = new CallSlots(sql);
    handlers = new HandlerStates(sql, leases);
    backlog = new Backlog(sql);
    claims = new Claims(sql, backlog);
    roster = new Roster(sql, leases);
    reports = new Reports(sql);
    gaps = new Gaps(sql);
    retention = new Retention(sql, backlog);
    replica = new Replica(sql, backlog);
    commands = new OperatorCommands(sql);
    this.sql = sql;
    archive = new Archive(sql);
    outcomes = new Outcomes(sql, archive);
    transactionalOutcomes = new Outcomes(sql.within(database.handlerPool()), archive);
    handlerSession = database.handlerSession();
  }

  static Ledger open(
      IntFunction<Sql> forTopic,
      LeaseConnection leases,
      Database database,
      String topic,
      String strategy) {
    Sql any = forTopic.apply(0);
    String find = "SELECT topic_id FROM baton_topic WHERE name = ?";
    if (any.number(find, topic) == 0) {
      try {
        any.transaction(
            () -> {
              any.update(
                  "INSERT INTO baton_topic (name, ledger_id, strategy) VALUES (?, ?, ?)",
                  topic,
                  UUID.randomUUID().toString(),
                  strategy);
              Sql sql = forTopic.apply((int) any.number(find, topic));
              sql.update("INSERT INTO baton_epoch (topic_id) VALUES ($topic)");
              return sql.update(
                  "INSERT INTO baton_tally (topic_id, member, slot) VALUES ($topic, 0, 0)");
            });
      } catch (DuplicateKeyException e) {
        LoggerFactory.getLogger(Ledger.class).debug("Another node added the topic first", e);
      }
    }
    Sql sql = forTopic.apply((int) any.number(find, topic));
    List.of("baton_intake", "baton_rate", "baton_repair").forEach(sql::addTopicRow);
    if (new Reports(sql).counts().waiting() == 0) { // A version stays for as long as its messages.
      sql.update(
          "UPDATE baton_topic SET strategy = ? WHERE topic_id = $topic AND strategy <> ?",
          strategy,
          strategy);
    } else {
      sql.update(
          "UPDATE baton_topic SET strategy = ? WHERE topic_id = $topic AND strategy NOT LIKE ?",
          strategy,
          strategy + "%");
    }
    return find(forTopic, leases, database, topic).orElseThrow();
  }

  /** Changes nothing. Empty if the ledger has no topic of this name. */
  static Optional<Ledger> find(
      IntFunction<Sql> forTopic, LeaseConnection leases, Database database, String topic) {
    return forTopic
        .apply(0)
        .first(
            "SELECT topic_id, ledger_id FROM baton_topic WHERE name = ?",
            (row, i) ->
                new Ledger(
                    topic, row.getString(2), forTopic.apply(row.getInt(1)), leases, database),
            topic);
  }

  /** Refuses a change of strategy while messages wait, since the new one could lose them. */
  static void requireDrained(IntFunction<Sql> forTopic, String topic, String strategy) {
    var before =
        forTopic
            .apply(0)
            .first(
                "SELECT topic_id, strategy FROM baton_topic WHERE name = ? AND strategy NOT LIKE ?",
                (row, i) -> Map.entry(row.getInt(1), row.getString(2).replaceFirst("/.*", "")),
                topic,
                strategy + "%");
    if (before.isPresent()
        && new Reports(forTopic.apply(before.get().getKey())).counts().waiting() > 0) {
      String old = before.get().getValue();
      throw new Refusal(
          "The ledger holds unfinished messages of the topic "
              + topic
              + " from the strategy "
              + old
              + ", and baton.topics."
              + topic
              + ".strategy is now "
              + strategy
              + ".",
          "Run with " + old + " until they are finished, stop cleanly, and change it then.");
    }
  }

  /** The ledger's id, which is the same on all nodes that share it, and on no other. */
  public String id() {
    return id;
  }

  /** The topic's id in the tables. */
  int number() {
    return number;
  }

  void saw(Roster.Roll roll) {
    lastRoll = roll;
  }

  /** The roll that this node has read last, along with those of its other topics. */
  public Optional<Roster.Roll> lastRoll() {
    return Optional.ofNullable(lastRoll);
  }

  /** Reads the roll, unless this node has just done so for another topic with a leader. */
  public Roster.Roll recentRoll() {
    return allLeases.recentRoll(this);
  }

  void sawEmptyAfter(long group) {
    emptyAfter = group;
  }

  /**
   * Whether nothing waited at the last count, and nothing has been stored since. Asks no server.
   */
  public boolean isKnownEmpty() {
    return lastRoll().filter(roll -> roll.group() == emptyAfter).isPresent();
  }

  /** Whether the database is away. All topics share it. */
  public Outage outage() {
    return outage;
  }

  /** What holds this topic up on this node, the ledger's own refusals among it. */
  public Problems problems() {
    return problems;
  }

  /** Notes an error as a problem if the database is there and says no. Returns whether it did. */
  public boolean noteIfRefusal(Throwable error) {
    boolean refusal = SqlErrors.isRefusal(error);
    if (refusal) {
      problems.note(
          Problems.Kind.DATABASE_REFUSES,
          "The database refuses Baton's work: " + SqlErrors.words(error));
    }
    return refusal;
  }

  public DeadCopies deadCopies() {
    return deadCopies;
  }

  public Arrivals arrivals() {
    return arrivals;
  }

  public IntakeState intake() {
    return intake;
  }

  public CallSlots slots() {
    return slots;
  }

  public HandlerStates handlers() {
    return handlers;
  }

  public Backlog backlog() {
    return backlog;
  }

  public Timeline timeline() {
    return timeline;
  }

  public Claims claims() {
    return claims;
  }

  public Roster roster() {
    return roster;
  }

  public Replica replica() {
    return replica;
  }

  public Gaps gaps() {
    return gaps;
  }

  public Retention retention() {
    return retention;
  }

  public Reports reports() {
    return reports;
  }

  public OperatorCommands commands() {
    return commands;
  }

  public Archive archive() {
    return archive;
  }

  public Contents contents() {
    return new Contents(sql, archive);
  }

  public Repairs repairs() {
    return new Repairs(sql, archive);
  }

  /** Begins a replay of what finished in that time, in one batch or in all. */
  public Replay replay(Instant since, @Nullable Instant until, @Nullable String batch) {
    return new Replay(sql, since, until, batch);
  }

  public Audit audit() {
    return new Audit(sql);
  }

  public Outcomes outcomes() {
    return outcomes;
  }

  public HandlerSession handlerSession() {
    return handlerSession;
  }

  /** Joins the transaction that a handler has open on the user's pool. */
  public Outcomes transactionalOutcomes() {
    return transactionalOutcomes;
  }
}
