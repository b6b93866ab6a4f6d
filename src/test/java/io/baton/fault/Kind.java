package io.baton.fault;

import java.util.Locale;

/** What can go wrong. Times are in milliseconds. Cheap faults weigh more. */
enum Kind {
  KILL(Part.NODE, 3, 0, 3000, 8000),
  CLEAN_STOP(Part.NODE, 1, 0, 3000, 9000),
  SHORT_FREEZE(Part.NODE, 3, 200, 4000, 0),
  /** Past the default lease. */
  LONG_FREEZE(Part.NODE, 2, 11_000, 15_000, 0),
  /** A further node starts, works for a while, and stops. */
  JOIN(Part.GUEST, 1, 3000, 10_000, 9000),
  CUT_BROKER_LINK(Part.BROKER_LINK, 2, 500, 13_000, 0),
  SILENT_BROKER_LINK(Part.BROKER_LINK, 2, 500, 13_000, 0),
  CUT_DATABASE_LINK(Part.DATABASE_LINK, 2, 500, 13_000, 0),
  SILENT_DATABASE_LINK(Part.DATABASE_LINK, 2, 500, 13_000, 0),
  DATABASE_CRASH(Part.DATABASE, 1, 1000, 12_000, 2000),
  READ_ONLY_DATABASE(Part.DATABASE, 1, 1000, 12_000, 0),
  BROKER_RESTART(Part.BROKER, 1, 500, 3000, 10_000),
  BROKER_ALARM(Part.BROKER, 1, 1000, 12_000, 3000),
  CLUSTER_MEMBER_LOSS(Part.BROKER, 2, 5000, 15_000, 10_000),
  CLUSTER_PARTITION(Part.BROKER, 2, 5000, 15_000, 3000),
  HANDLER_OUTAGE(Part.HANDLER, 2, 1000, 13_000, 0),
  CLOCK_JUMP(Part.CLOCK, 2, 2000, 13_000, 0),
  DATABASE_CLOCK_JUMP(Part.DATABASE_CLOCK, 1, 2000, 13_000, 0),
  PAUSE(Part.OPERATOR, 1, 500, 5000, 2000),
  /** The pin goes to the target, and stays there. */
  MOVE_PIN(Part.OPERATOR, 2, 0, 1, 2000),
  RETRY_ALL(Part.OPERATOR, 1, 0, 1, 1000),
  CORRECT(Part.REPAIR, 1, 0, 1, 10_000),
  DISCARD(Part.REPAIR, 1, 0, 1, 10_000),
  REPLAY(Part.REPAIR, 1, 0, 1, 10_000);

  /** What a fault takes for itself until it has healed. */
  enum Part {
    NODE,
    GUEST,
    BROKER_LINK,
    DATABASE_LINK,
    CLOCK,
    DATABASE,
    DATABASE_CLOCK,
    BROKER,
    HANDLER,
    OPERATOR,
    REPAIR;

    boolean isPerNode() {
      return this == NODE || this == BROKER_LINK || this == DATABASE_LINK || this == CLOCK;
    }
  }

  final Part part;
  final int weight;
  final int shortest;
  final int longest;

  /** A guess at how long the healing takes, by which the schedule avoids a part that is busy. */
  final int recovery;

  Kind(Part part, int weight, int shortest, int longest, int recovery) {
    this.part = part;
    this.weight = weight;
    this.shortest = shortest;
    this.longest = longest;
    this.recovery = recovery;
  }

  /** Whether the other nodes must take the target's batches over. */
  boolean causesFailover() {
    return this == KILL || this == LONG_FREEZE;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', ' ');
  }
}
