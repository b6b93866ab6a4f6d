/** The values that pass between the ledger and the rest of the engine. */
@NullMarked
package io.baton.ledger.model;

import org.jspecify.annotations.NullMarked;
