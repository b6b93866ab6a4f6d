/* From the intake into a shared ledger: Storer, Committer, Arrivals and Replay. */
#ifndef MESSAGES
#define MESSAGES 2
#endif
#include "common.pml"

FENCE(ACK_LAST);     /* Intake invariant 1: the commit comes before the acknowledgement. */
FENCE(CLOSE_FEED);   /* Intake invariant 2: nothing is stored behind a group that failed. */
FENCE(TERM_FIRST);   /* Intake invariant 3: the term begins before the ids are looked up. */
FENCE(TERM);         /* Arrivals.store compares the term. */
FENCE(GROUP);        /* Arrivals.store compares the last group's number. */
FENCE(KEY);          /* The primary key of baton_message refuses an id that it has. */
FENCE(REPLAY_LOCK);  /* A replay's step locks baton_topic. */
FENCE(REPLAY_COUNT); /* A replay's groups are counted apart from the storers'. */

#ifndef FAULTS
#define FAULTS 2
#endif
#ifndef REPLAYS
#define REPLAYS 1
#endif
#define fault (faults < FAULTS) -> faults++

PROMISE(noLoss);      /* The ledger has whatever was acknowledged, and in the end everything. */
PROMISE(order);       /* A message is stored after all that were published before it. */
PROMISE(once);        /* No id is stored twice, unless by a replay. */
PROMISE(ownPosition); /* No position is given out twice. */

byte consumer = NOBODY, acked;                     /* The broker. */
byte term, group, replayGroups, ids, tail, given;  /* The ledger. */
byte faults;
bool crashed[NODES];

mtype = { STORED, REFUSED, UNKNOWN };

inline place(position) {
  promise(ownPosition, position > given);
  given = position; tail = given
}

/* Arrivals.store, which is one transaction under the lock of baton_topic. */
inline store() {
  if
  :: TERM && term != myTerm -> answer = REFUSED
  :: else ->
    if
    :: !GROUP || group == myGroup || group - replayGroups == myOwn ->
      if
      :: KEY && (ids & staged) != 0 -> answer = REFUSED
      :: else ->
        for (i : 0 .. MESSAGES - 1) {
          if
          :: among(staged, i) ->
            promise(once, !among(ids, i));
            promise(order, (ids & below(i)) == below(i));
            ids = ids | one(i); place(tail + 1)
          :: else
          fi
        }
        i = 0; group++; latest = group; answer = STORED
      fi
    :: else -> /* An earlier try has stored it, if the storers have stored one group since. */
      latest = myGroup + 1; answer = (group - replayGroups == myOwn + 1 -> STORED : REFUSED)
    fi
  fi
}

inline beginTerm() { term++; myTerm = term; myGroup = group; myOwn = group - replayGroups }

/* It covers all earlier deliveries, and does nothing on a feed that the broker has dropped. */
inline acknowledge() {
  acked = (consumer == me -> to : acked);
  promise(noLoss, (ids & below(acked) & ALL) == (below(acked) & ALL))
}

active [NODES] proctype storer() {
  byte from, to, staged, myTerm, myGroup, myOwn, latest, i;
  mtype answer;
end:
  do
  :: atomic { consumer == NOBODY && acked < DELIVERIES -> consumer = me; from = acked };
    {
      d_step { if :: TERM_FIRST -> beginTerm() :: else fi };
      do
      :: atomic { from < DELIVERIES -> /* Storer.route: any number, less the known ids. */
          select (to : from + 1 .. DELIVERIES);
          staged = (span(from, to) | span(from, to) >> MESSAGES) & ALL & ~ids;
          if :: !ACK_LAST -> acknowledge() :: else fi;
          answer = (staged == 0 -> STORED : UNKNOWN) };
        if :: atomic { myTerm == 0 -> beginTerm() } :: else fi;
        do
        :: atomic { answer == UNKNOWN -> d_step { store() };
            if :: skip :: fault; answer = UNKNOWN fi }    /* The answer is lost. */
        :: atomic { answer == UNKNOWN && fault; answer = REFUSED } /* Patience is at an end. */
        :: answer != UNKNOWN -> break
        od;
        atomic {
          if
          :: answer == STORED -> acknowledge();
            myGroup = (staged == 0 -> myGroup : latest); myOwn = myOwn + (staged != 0)
          :: answer == REFUSED && CLOSE_FEED -> break
          :: else
          fi;
          from = to; staged = 0; latest = 0; answer = 0 }
      :: from == DELIVERIES -> break
      od
    } unless { crashed[me] };
    atomic { /* The feed closes, and the broker will deliver the rest again. */
      consumer = (consumer == me -> NOBODY : consumer); crashed[me] = false;
      from = 0; to = 0; staged = 0; myTerm = 0; myGroup = 0; myOwn = 0; latest = 0; answer = 0 }
  od
}

active proctype mishaps() {
end:
  do
  :: atomic { consumer != NOBODY && fault; crashed[consumer] = true }
  :: atomic { consumer != NOBODY && fault; consumer = NOBODY } /* The storer is not told. */
  od
}

/* Replay.storeSome gives a finished message a new position, in a group of its own. */
active [REPLAYS] proctype replay() {
  byte seen;
end:
  atomic {
    ids != 0 -> seen = tail;
    if :: REPLAY_LOCK :: else -> seen != tail fi; /* Unlocked, it lets a group come between. */
    place(seen + 1); seen = 0; group++; replayGroups = replayGroups + REPLAY_COUNT }
}

/* Whenever nothing more can happen, all is stored and acknowledged. */
active proctype atRest() {
  atomic { timeout -> promise(noLoss, ids == ALL && acked == DELIVERIES); goodEnd() }
}
