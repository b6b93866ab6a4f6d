/**
 * From the intake queue to the ledger. The {@link io.baton.intake.Storer} gathers deliveries into a
 * group and deduplicates it. The {@link io.baton.intake.Committer} commits it, and an {@link
 * io.baton.intake.AckPolicy} acknowledges it. The invariants, cited by number in the code:
 *
 * <ol>
 *   <li>A delivery is acknowledged only after the ledger has committed it, the dead queue has
 *       confirmed it, or a step has dropped it.
 *   <li>Nothing is stored behind a group that failed. Its feed is closed first, and the broker then
 *       delivers all that is unacknowledged again, in order.
 *   <li>A feed's first group is read only after a new term has fenced every earlier storer.
 * </ol>
 *
 * <p>The model {@code src/test/model/storing.pml} checks them: see docs/model.md.
 */
@NullMarked
package io.baton.intake;

import org.jspecify.annotations.NullMarked;
