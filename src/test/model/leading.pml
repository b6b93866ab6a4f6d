/* Leaders with ledgers of their own: Succession, LeaderTenure, Replicator, Replica and
 * AckOnFinish. Any node may consume the intake, so the election may be as wrong as it likes. That a
 * leader starts no turn after its successor has is taken from succeeding.pml. Crashes, freezes and
 * lost confirms are not limited in number. */
#include "common.pml"

FENCE(ACK_ON_FINISH); /* A stored message stays unacknowledged. */
FENCE(FORGET);        /* A new leader drops the unfinished messages in its ledger. */
FENCE(RECEIPT_FIRST); /* Leader invariant 2: the receipt comes before the acknowledgement. */
FENCE(RESEND);        /* Leader invariant 2: a new leader sends its latest receipts again. */
FENCE(CONFIRM);       /* A lane goes on only when its receipt is confirmed. */
FENCE(MARKER);        /* Leader invariant 3: a new leader first reads the receipts. */
FENCE(YIELD);         /* A receipt for a waiting message ends the tenure, and is then kept. */

PROMISE(noLoss);  /* Only a handled message is acknowledged, or else a duplicate. */
PROMISE(order);   /* A turn starts only when all before it has been handled. */
PROMISE(once);    /* The resent message does not start. */
PROMISE(repeats); /* A leader repeats one turn at most. */
PROBE(noGap);     /* After a repeat, the batch goes on with the next message. */

byte consumer = NOBODY, acked;         /* The broker: the intake, */
byte receipts[NODES];                  /* and each node's queue. */
byte waiting[NODES], done[NODES];      /* Each ledger's deliveries, and its finished ids. */
byte started, handled, next;           /* What the handler has seen. */
byte before[NODES];                    /* The nodes whose last feed began before this one's. */
byte succeeded;                        /* The nodes whose successor has started a turn. */

/* The ids that each node has itself finished. Of two nodes, the other has the rest anyway. */
#if NODES > 2
byte own[NODES];
#else
#define own done
#endif

#define ids(deliveries) (((deliveries) | (deliveries) >> MESSAGES) & ALL)
#define others          (below(NODES) - one(me))

/* A confirmed publish. The fanout gives it to every node's queue. */
inline publish(finishedIds) {
  for (i : 0 .. NODES - 1) { receipts[i] = receipts[i] | ((finishedIds) & ~done[i]) }
  i = 0
}

/* Replica.keep. It leaves alone the messages that a leader has as waiting. */
inline keep() {
  done[me] = done[me] | (receipts[me] & ~(leading -> ids(waiting[me]) : 0)); receipts[me] = 0
}

/* It does nothing on a feed that the broker has dropped. */
inline acknowledge(deliveries) {
  acked = acked | (consumer == me -> (deliveries) : 0);
  promise(noLoss, (acked & ALL & ~handled) == 0)
}

inline startTurn() {
  succeeded = succeeded | before[me];
  for (i : 0 .. DELIVERIES - 1) {
    if
    :: among(waiting[me], i) && size > 0 ->
      promise(once, i < MESSAGES);
      promise(order, ((turn | handled) & below(id(i))) == below(id(i)));
      repeated = repeated + among(started, id(i));
      promise(repeats, repeated <= TURN);
      promise(noGap, id(i) <= next); next = (noGap -> id(i) + 1 : 0);
      turn = turn | one(i); size--
    :: else
    fi
  }
  i = 0; size = 0; started = started | ids(turn)
}

mtype = { IDLE, CALLING, RETURNED, RECORDED, CONFIRMED };

active [NODES] proctype node() {
  byte delivered, turn, size, repeated, i;
  bool leading, proven;
  mtype phase = IDLE;
  do
  :: d_step { receipts[me] != 0 -> keep() } /* It stands by. */
  :: atomic { consumer == NOBODY && acked != below(DELIVERIES) -> /* Leader invariant 1. */
      consumer = me; delivered = below(DELIVERIES) & ~acked;
      for (i : 0 .. NODES - 1) { before[i] = before[i] & others }
      i = 0; before[me] = others; succeeded = succeeded & others;
      if :: MARKER -> keep() :: else fi };
    do
    :: d_step { !leading -> /* Succession.takeOver */
        leading = true; if :: RESEND -> publish(own[me]) :: else fi }
    :: d_step { leading && consumer == me -> proven = true } /* A pulse is confirmed. */
    /* Replicator.keep. The receipts' epoch may be higher or lower, whoever sent them. */
    :: d_step { receipts[me] != 0 && !(leading && YIELD && (receipts[me] & ids(waiting[me]))) ->
        keep() }
    :: d_step { leading && delivered != 0 -> /* The storer takes the next delivery. */
        first(delivered, i); delivered = delivered - one(i);
        if
        :: among(done[me] | ids(waiting[me]), id(i)) -> acknowledge(one(i))
        :: else -> waiting[me] = waiting[me] | one(i);
          acknowledge((ACK_ON_FINISH -> 0 : one(i)))
        fi;
        i = 0 }
    :: atomic { proven && phase == IDLE && waiting[me] != 0 && !among(succeeded, me) ->
        select (size : 1 .. TURN); d_step { startTurn(); phase = CALLING } }
    :: d_step { phase == CALLING -> handled = handled | ids(turn); phase = RETURNED }
    :: d_step { phase == RETURNED -> /* Outcomes.handled */
        waiting[me] = waiting[me] & ~turn; done[me] = done[me] | ids(turn);
        own[me] = own[me] | ids(turn); acknowledge((RECEIPT_FIRST -> 0 : turn)); phase = RECORDED }
    /* LeaderTenure.finished. The receipt goes out on the feed's own channel. */
    :: d_step { phase == RECORDED && consumer == me -> publish(ids(turn)); phase = CONFIRMED }
    :: d_step { phase == CONFIRMED -> acknowledge(turn); turn = 0; phase = IDLE }
    :: d_step { phase == RECORDED && !CONFIRM -> turn = 0; phase = IDLE }
    :: atomic { /* It crashes, hands over, or learns that its feed has ended. Its ledger stays. */
        consumer = (consumer == me -> NOBODY : consumer);
        waiting[me] = (FORGET -> 0 : waiting[me]);
        delivered = 0; turn = 0; repeated = 0; leading = false; proven = false; phase = IDLE;
        break }
    od
  od
}

active proctype world() {
  do
  :: consumer = NOBODY /* The broker drops the feed, and the leader is not told. */
  :: atomic { acked == below(DELIVERIES) && handled == ALL -> goodEnd() }
  od
}
