/* An operator's corrections and discards, against a lane's cache and late announcements: Repairs,
 * Lanes and LaneCaches. Each message is a group of its own, with the message's number plus one.
 * That an expelled member starts no turn is taken from claiming.pml. */
#include "common.pml"

FENCE(UNOWNED);      /* A repair waits until no live member has the claim. */
FENCE(REPAIR_LOCK);  /* It looks at the claim again under the lock of baton_epoch. */
FENCE(EDITED_GROUP); /* A new lane distrusts the announcements up to the edited group. */
FENCE(HOLD);         /* The hold asks the owner to let go. */
FENCE(CONSECUTIVE);  /* Lane invariant 3: only the next position joins the cache. */
FENCE(TALLY);        /* An expelled member cannot finish. */

#ifndef REPAIRS
#define REPAIRS 2
#endif

PROMISE(noLoss);  /* A message is finished only if discarded, or handled with its last body. */
PROMISE(order);   /* A turn starts only when all before it is finished. */
PROMISE(once);    /* No finished or discarded message starts. */
PROMISE(newBody); /* No message starts with the body from before its correction. */

byte stored, finished, corrected, editedGroup; /* The ledger. */
bool claimed, live = true, held;
bool open;                                     /* The lane. */
byte firstGroup, next, cache, stale;           /* "stale" has the cached bodies that are old. */
byte settled;                                  /* Discarded, or handled with the last body. */

#define waiting (below(stored) & ~finished)
#define owned   (claimed && live)

inline closeLane() { open = false; firstGroup = 0; next = 0; cache = 0; stale = 0 }

/* LaneCaches.add */
inline add(i, isStale) {
  if
  :: i == next || (i > next && !CONSECUTIVE) ->
    cache = cache | one(i); stale = stale | (isStale) << i; next = i + 1
  :: else
  fi
}

/* A lane's life on whichever node has it. An expelled member's successor is this one again. */
active proctype member() {
  byte from, to, turn;
  do
  :: d_step { !open && live && waiting != 0 -> /* It may not have seen the hold yet. */
      claimed = true; open = true; first(waiting, next);
      firstGroup = (EDITED_GROUP && editedGroup > next -> editedGroup : next) + 1 }
  :: atomic { open && live && cache != 0 ->
      first(cache, from);
      select (to : from + 1 .. (from + TURN < next -> from + TURN : next));
      turn = cache & span(from, to);
      promise(order, (finished & below(from)) == below(from));
      promise(once, (finished & turn) == 0);
      promise(newBody, (stale & turn) == 0);
      from = 0; to = 0 };
    settled = settled | (turn & ~stale);
    atomic {
      if
      :: live || !TALLY -> finished = finished | turn;
        promise(noLoss, (finished & ~settled) == 0)
      :: !live
      fi;
      cache = cache & ~turn; stale = stale & ~turn; turn = 0 }
  :: d_step { open && (held || cache == 0) -> closeLane() }
  :: d_step { !open && claimed -> claimed = false }
  :: d_step { !live -> closeLane(); claimed = false; live = true } /* It joins again. */
  od
}

/* What happens beside the member. An announcement may come at any time, often or never. */
active proctype world() {
  byte i;
  do
  :: d_step { stored < MESSAGES -> stored++ }
  :: atomic { open && stored > 0 -> select (i : 0 .. stored - 1); /* Lanes.offer */
      if :: i + 1 >= firstGroup -> add(i, among(corrected, i)) :: else fi; i = 0 }
  :: d_step { open && among(waiting, next) -> i = next; add(i, 0); i = 0 } /* LaneLoader */
  :: live = false /* The owner crashes or freezes, and is expelled. */
  :: held = false /* The hold ends, or runs out. */
  :: atomic { finished == ALL -> goodEnd() }
  od
}

active [REPAIRS] proctype operator() {
  byte i;
  held = HOLD;
  !owned || !UNOWNED; /* Repairs.whileFree looks once without the locks. */
  atomic {
    waiting != 0 && (!owned || !UNOWNED || !REPAIR_LOCK) ->
    do :: i < stored - 1 -> i++ :: among(waiting, i) -> break od;
    if
    :: corrected = corrected | one(i); editedGroup = stored;
      stale = stale | (cache & one(i)); settled = settled & ~one(i)
    :: settled = settled | (waiting & below(i + 1)); finished = finished | below(i + 1)
    fi;
    i = 0 }
}
