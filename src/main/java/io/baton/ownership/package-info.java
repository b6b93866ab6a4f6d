/**
 * Which node may handle which batch.
 *
 * <p>Under {@code claim}, a node joins its topic as a member and renews its lease five times a
 * second. A member's claims hold until it is expelled, and it can be expelled only by a member that
 * has watched one of its renewals stay the latest for at least a second. It starts a message only
 * within a second of sending a renewal that succeeded. So no message starts on a node whose batches
 * have moved, and only the rates of the nodes' clocks matter, not their times.
 *
 * <p>Every member works out from the list of members who should own a batch, by rendezvous hashing.
 * That only spreads the work. While two members' lists differ, the claim in the ledger decides.
 *
 * <p>Under {@code pinned} and {@code lowest-ip}, whoever consumes the intake owns every batch.
 * {@link io.baton.ownership.LeaderStrategy} decides who should.
 */
@NullMarked
package io.baton.ownership;

import org.jspecify.annotations.NullMarked;
