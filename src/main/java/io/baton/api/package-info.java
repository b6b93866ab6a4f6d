/**
 * The only Java types that an application may name. {@link io.baton.api.BatonListener} makes a
 * method a topic's handler, and {@link io.baton.api.BatonTester} tries it without a broker.
 */
@NullMarked
package io.baton.api;

import org.jspecify.annotations.NullMarked;
