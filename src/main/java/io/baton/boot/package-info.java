/**
 * The auto-configuration that starts the engine in a Spring Boot application, the standalone node
 * included, and what it takes to be a guest in another's.
 */
@NullMarked
package io.baton.boot;

import org.jspecify.annotations.NullMarked;
