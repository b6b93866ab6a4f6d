/**
 * What only the standalone node does: its command line, its defaults and the guard of its ports.
 */
@NullMarked
package io.baton.app;

import org.jspecify.annotations.NullMarked;
