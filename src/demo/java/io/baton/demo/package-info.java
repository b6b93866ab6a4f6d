/**
 * The demo, and the parts that it shares with the tests: private servers, node processes, a
 * producer, a recording handler and the checker. All of it sees a node from outside, as a user
 * does.
 */
@NullMarked
package io.baton.demo;

import org.jspecify.annotations.NullMarked;
