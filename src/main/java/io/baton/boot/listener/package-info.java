/** Finds the methods with {@link io.baton.api.BatonListener}, and calls them. */
@NullMarked
package io.baton.boot.listener;

import org.jspecify.annotations.NullMarked;
