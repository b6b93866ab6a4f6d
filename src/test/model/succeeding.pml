/* When a leader may start a turn, which is leader invariant 4: LeaderTenure, Peers, Election and
 * Freshness, on two nodes. Crashes, freezes and lost confirms are not limited in number. */
#include "common.pml"

FENCE(FRESH);    /* A call needs a publish that was confirmed within the last second. */
FENCE(OWN_FEED); /* That publish goes out on the channel that consumes the intake. */
FENCE(MARKER);   /* Leader invariant 3: a new leader first reads its queue. */
FENCE(QUIET);    /* It waits for a second after its predecessor's last notice. */
FENCE(LISTEN);   /* A node that has started, and so has heard nothing, listens for a second. */

PROMISE(oneLeader); /* No turn starts on a leader once its successor has started one. */

mtype = { NOTHING, LEADING, STANDING_BY };

byte consumer = NOBODY, newest;
mtype unread[2] = NOTHING;                   /* The other's latest notice in each node's queue. */
byte fresh[2], heard[2], quiet[2], listen[2]; /* Timers. */
bool leading[2], succeeded[2];

#define other (1 - me)

/* Peers.hear */
inline hear() {
  heard[me] = (unread[me] == NOTHING -> heard[me] : (unread[me] == LEADING -> SECOND : 0));
  unread[me] = NOTHING
}

active [2] proctype node() {
  do
  :: d_step { hear() }
  :: unread[other] = STANDING_BY
  :: d_step { heard[me] = 0; listen[me] = (LISTEN -> SECOND : 0) } /* It starts anew. */
  :: atomic { consumer == NOBODY && listen[me] == 0 ->
      consumer = me; newest = me; succeeded[me] = false };
    d_step { /* Succession.begin */
      if :: MARKER -> hear() :: else fi;
      quiet[me] = (QUIET -> heard[me] : 0); leading[me] = true };
    do
    :: d_step { hear() }
    :: d_step { consumer == me || !OWN_FEED -> /* LeaderTenure.prove */
        unread[other] = LEADING; fresh[me] = (quiet[me] == 0 -> SECOND : fresh[me]) }
    :: d_step { fresh[me] > 0 || !FRESH -> /* A turn starts. */
        promise(oneLeader, !succeeded[me]);
        succeeded[other] = succeeded[other] || newest == me }
    :: atomic { /* It crashes, hands over, or learns that its feed has ended. */
        consumer = (consumer == me -> NOBODY : consumer); fresh[me] = 0; quiet[me] = 0;
        leading[me] = false; break }
    od
  od
}

active proctype world() {
  byte i;
  do
  :: d_step {
      for (i : 0 .. 1) {
        countDown(fresh[i]); countDown(heard[i]); countDown(quiet[i]); countDown(listen[i])
      }
      i = 0 }
  :: consumer = NOBODY /* The broker drops the feed, and the leader is not told. */
  /* A successor has started a turn while its predecessor still takes itself for the leader. */
  :: atomic { succeeded[0] && leading[0] -> goodEnd() }
  od
}
