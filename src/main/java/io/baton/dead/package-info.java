/**
 * Dead messages. They are in the dead queue, where users' programs may take them, and the ledger
 * has a copy of each. The copies answer an operator's look, and keep what a policy makes the queue
 * drop.
 */
@NullMarked
package io.baton.dead;

import org.jspecify.annotations.NullMarked;
