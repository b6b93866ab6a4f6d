/** A message as its producer sent it: its ids, and its form in the ledger and in a route. */
@NullMarked
package io.baton.message;

import org.jspecify.annotations.NullMarked;
