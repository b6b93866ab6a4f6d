/**
 * Makes Camel's HTTP, JDBC and SQL components safe as handlers, and judges a handler's failures.
 */
@NullMarked
package io.baton.route.endpoint;

import org.jspecify.annotations.NullMarked;
