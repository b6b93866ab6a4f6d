/** What differs between H2, PostgreSQL and MySQL. */
@NullMarked
package io.baton.ledger.dialect;

import org.jspecify.annotations.NullMarked;
