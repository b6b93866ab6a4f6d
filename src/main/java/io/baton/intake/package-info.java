/** From the intake queue to the ledger: identify, deduplicate, commit a group, acknowledge. */
@NullMarked
package io.baton.intake;

import org.jspecify.annotations.NullMarked;
