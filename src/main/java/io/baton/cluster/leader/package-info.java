/**
 * The strategies {@code pinned} and {@code lowest-ip}: one node handles everything, each node has a
 * ledger of its own, and the broker holds a message until it is finished. The invariants, cited by
 * number in the code:
 *
 * <ol>
 *   <li>Whoever the intake delivers to leads. The {@link io.baton.cluster.leader.Election} only
 *       says who should consume it, so nodes that disagree cost time and never order.
 *   <li>Every node's queue has a message's receipt before that message is acknowledged.
 *   <li>A new leader reads all receipts of the last one before it stores anything.
 *   <li>A leader starts a message only within a second of a confirmed publish on the connection
 *       that consumes the intake, and only once its predecessor's second has passed.
 * </ol>
 *
 * <p>The models {@code leading.pml} and {@code succeeding.pml} in {@code src/test/model} check
 * them: see docs/model.md.
 */
@NullMarked
package io.baton.cluster.leader;

import org.jspecify.annotations.NullMarked;
