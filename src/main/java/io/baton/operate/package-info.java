/** What an operator sees of a node, and can do to it. */
@NullMarked
package io.baton.operate;

import org.jspecify.annotations.NullMarked;
