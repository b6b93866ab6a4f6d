/* What the models share. docs/model.md describes them, and ModelIT runs them. */

/* The verifier reads its environment, so that one compilation serves every case. WITHOUT_TERM=1
 * takes a fence out. ONLY=order asserts one promise alone, so that no other ends the search. */
#define SWITCH(name, value) \
  c_code { static char is_##name; \
           __attribute__((constructor)) static void read_##name(void) { is_##name = (value); } } \
  bool name = c_expr { is_##name }
#define asked(name)   (getenv("ONLY") && !strcmp(getenv("ONLY"), #name))
#define FENCE(name)   SWITCH(name, !getenv("WITHOUT_" #name))
#define PROMISE(name) SWITCH(name, !getenv("ONLY") || asked(name))
#define promise(name, holds) assert(!name || (holds))

/* This is known to fail, so it is asserted only if ONLY names it. */
#define PROBE(name)   SWITCH(name, asked(name))

/* It fails where all the work is done, which shows that a model gets that far. */
PROBE(neverEnds);
#define goodEnd() promise(neverEnds, false)

/* One batch has this many messages, numbered from 0. A set of them is a byte. */
#ifndef MESSAGES
#define MESSAGES 3
#endif
#define one(i)         (1 << (i))
#define below(i)       (one(i) - 1)
#define span(from, to) (below(to) - below(from))
#define among(set, i)  (((set) & one(i)) != 0)
#define ALL            below(MESSAGES)
inline first(set, i) { i = 0; do :: !among(set, i) -> i++ :: else -> break od }

/* The intake has those messages, and then the first again: a producer has resent it. */
#define DELIVERIES     (MESSAGES + 1)
#define id(delivery)   ((delivery) % MESSAGES)

/* The most messages in one turn, as under per-call. */
#ifndef TURN
#define TURN 2
#endif

#ifndef NODES
#define NODES 2
#endif
#define NOBODY NODES
#define me _pid /* Each model declares its nodes first. */

/* A timer counts down from SECOND. Time may pass between any two steps, which is a freeze. */
#ifndef SECOND
#define SECOND 2
#endif
#define countDown(timer) timer = (timer > 0 -> timer - 1 : 0)
