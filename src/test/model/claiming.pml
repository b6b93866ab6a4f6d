/* Leases, claims, turns and finishes in a shared ledger: cluster.claim, lane, Claims, Roster and
 * Outcomes. Crashes, freezes, lost answers and hand-overs are not limited in number. */
#include "common.pml"

FENCE(FRESH);          /* Claim invariant 3, lane invariant 5: a call needs a fresh lease. */
FENCE(SENT_AT);        /* Freshness counts from when the renewal was sent. */
FENCE(ROLL);           /* A renewal counts only if the roll still has the member. */
FENCE(WATCH);          /* Claim invariant 2: a member is watched for a second. */
FENCE(BEATS);          /* Roster.expelIfSilent spares a member that has renewed. */
FENCE(EPOCH_LOCK);     /* Claims and releases lock baton_epoch. */
FENCE(OWNER);          /* Claim invariant 1: a live member's claim holds. */
FENCE(HEAD_LAST);      /* Claims.claim reads the head after the owner. */
FENCE(TALLY);          /* An expelled member cannot finish. */
FENCE(FINISH_FIRST);   /* Lane invariant 2: a lane moves on only after a recorded finish. */
FENCE(BETWEEN_TURNS);  /* Lane invariant 4: a claim is released between two turns. */
FENCE(CANCEL_RELEASE); /* Lane invariant 1: a claim that is won cancels a pending release. */

/* This many of the nodes can crash or be expelled. The others' leases are always fresh. */
#ifndef FRAIL
#define FRAIL 1
#endif

PROMISE(noLoss);   /* Only a handled message is finished. */
PROMISE(order);    /* A turn starts only when all before it is finished. */
PROMISE(once);     /* No finished message starts. */
PROMISE(repeats);  /* An expulsion repeats one turn at most, and nothing else repeats any. */
PROMISE(oneOwner); /* No turn starts on a node whose batch has moved. */

bool live[NODES] = true, renewed[FRAIL], locked; /* The ledger. */
byte owner = NOBODY, finished;
bool ended[NODES], releasing[NODES];             /* The nodes. */
byte sent[FRAIL], fresh[FRAIL], watched[FRAIL];  /* Their timers. */
byte started, handled, mayRepeat;                /* What the handler has seen. */

inline readHead() { first(~finished, from) }

inline startTurn() {
  promise(oneOwner, live[me] && owner == me);
  promise(order, (finished & below(from)) == below(from));
  promise(once, (finished & span(from, to)) == 0);
  again = (started < from -> 0 : (started < to -> started : to) - from);
  promise(repeats, again <= mayRepeat);
  mayRepeat = (again < mayRepeat -> mayRepeat - again : 0); again = 0;
  started = (started < to -> to : started)
}

active [NODES] proctype member() {
  byte from, to, again;
  bool mine, free;
  do
  :: {
      do
      :: /* Claims.claim. Expulsions and finishes go on between its statements. */
        atomic { !locked && live[me] -> locked = EPOCH_LOCK; mine = locked;
                 if :: !HEAD_LAST -> readHead() :: else fi };
        free = (owner == NOBODY || owner == me || !live[owner] || !OWNER);
        atomic { if :: HEAD_LAST -> readHead() :: else fi };
        atomic {
          locked = false; mine = false; free = free && from < MESSAGES;
          owner = (free -> me : owner);
          if
          :: free -> releasing[me] = releasing[me] && !CANCEL_RELEASE
          :: free -> releasing[me] = true; free = false /* The answer is lost. */
          :: else
          fi };
        do /* The lane. */
        :: atomic { free && from < MESSAGES && (me >= FRAIL || fresh[me] > 0 || !FRESH) ->
            select (to : from + 1 .. (from + TURN < MESSAGES -> from + TURN : MESSAGES));
            startTurn();
            if :: skip :: !BETWEEN_TURNS -> releasing[me] = true fi };
          handled = handled | span(from, to);
          do /* Outcomes.handled, again and again until an answer comes. */
          :: atomic { live[me] || !TALLY ->
              finished = finished | span(from, to);
              promise(noLoss, (finished & ~handled) == 0);
              if :: from = to; to = 0; break :: skip fi }
          :: atomic { !FINISH_FIRST -> from = to; to = 0; break }
          od
        :: atomic { releasing[me] = releasing[me] || free; free = false; from = 0; break }
        od
      od
    } unless { ended[me] };
    atomic { locked = locked && !mine; mine = false; free = false; from = 0; to = 0;
             releasing[me] = false };
    d_step { !live[me] && !locked -> /* Roster.join gives it a new member's number. */
      live[me] = true; ended[me] = false; renewed[me] = true; sent[me] = 0; fresh[me] = 0;
      owner = (owner == me -> NOBODY : owner) }
  od
}

/* ClaimManager.flushReleases. After a lost answer, the release stays pending. */
active [NODES] proctype releaser() {
  byte n = _pid - NODES;
  do
  :: atomic { releasing[n] && !locked -> owner = (owner == n -> NOBODY : owner);
       if :: releasing[n] = false :: skip fi }
  od
}

/* LeaseKeeper.step and ClaimStrategy.see. */
active [FRAIL] proctype keeper() {
  byte n = _pid - 2 * NODES;
  do
  :: d_step { !ended[n] -> sent[n] = SECOND; renewed[n] = renewed[n] || live[n] };
    d_step {
      if
      :: live[n] || !ROLL -> fresh[n] = (SENT_AT -> sent[n] : SECOND)
      :: else
      fi;
      sent[n] = 0 }
  :: ended[n] = true /* It crashes, or learns that it was expelled. */
  od
}

/* Another member's FailureDetector and Takeover, at their most impatient, as after a will. */
active [FRAIL] proctype takeover() {
  byte n = _pid - 2 * NODES - FRAIL;
  do
  :: d_step { live[n] -> renewed[n] = false; watched[n] = (WATCH -> SECOND : 0) };
    d_step { watched[n] == 0 ->
      if
      :: !renewed[n] || !BEATS -> live[n] = false; mayRepeat = TURN
      :: else
      fi;
      renewed[n] = true }
  od
}

active proctype clock() {
  byte i;
  do
  :: d_step {
      for (i : 0 .. FRAIL - 1) { countDown(sent[i]); countDown(fresh[i]); countDown(watched[i]) }
      i = 0 }
  :: atomic { finished == ALL && handled == ALL -> goodEnd() }
  od
}
