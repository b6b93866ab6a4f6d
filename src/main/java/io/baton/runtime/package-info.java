/** Puts a node together, and starts and stops each topic's parts in their order. */
@NullMarked
package io.baton.runtime;

import org.jspecify.annotations.NullMarked;
