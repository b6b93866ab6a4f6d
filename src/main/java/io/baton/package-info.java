/** Baton. Only the types in {@code io.baton.api} are a Java API. */
@NullMarked
package io.baton;

import org.jspecify.annotations.NullMarked;
