/**
 * From the ledger to the handler and back. One engine, which every strategy drives through a {@link
 * io.baton.lane.Tenure}. Its invariants, cited by number in the code:
 *
 * <ol>
 *   <li>A node has a lane for a batch only while it holds the batch's claim.
 *   <li>A lane has one turn out at a time, and moves on only as far as finishes are recorded.
 *   <li>A lane's cache is a run of consecutive positions that begins at its head. Anything else is
 *       read from the ledger, so announcements may be lost, late or repeated.
 *   <li>A claim is released only between two turns.
 *   <li>A handler call starts only while the tenure is fresh.
 * </ol>
 *
 * <p>The models {@code claiming.pml} and {@code repairing.pml} in {@code src/test/model} check
 * them: see docs/model.md.
 */
@NullMarked
package io.baton.lane;

import org.jspecify.annotations.NullMarked;
