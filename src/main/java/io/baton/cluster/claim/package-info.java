/**
 * The strategy {@code claim}: nodes share a ledger, and claim batches in it. A node joins its topic
 * as a member and renews its lease five times a second. The invariants, cited by number in the
 * code:
 *
 * <ol>
 *   <li>A member's claims hold until it releases them, leaves or is expelled.
 *   <li>A member is expelled only by one that has watched its latest renewal stay the latest for at
 *       least a second.
 *   <li>A member starts a message only within a second of sending a renewal that succeeded.
 *   <li>A node joins again only when no call of its last membership is running.
 * </ol>
 *
 * <p>So no message starts on a node whose batches have moved, and only the rates of the nodes'
 * clocks matter, not their times.
 *
 * <p>Every member works out from the list of members who should own a batch, by rendezvous hashing.
 * That only spreads the work. While two members' lists differ, the claim in the ledger decides.
 *
 * <p>The model {@code src/test/model/claiming.pml} checks invariants 1 to 3: see docs/model.md.
 */
@NullMarked
package io.baton.cluster.claim;

import org.jspecify.annotations.NullMarked;
