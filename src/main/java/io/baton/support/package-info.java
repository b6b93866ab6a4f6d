/** Small tools that know nothing of messages. */
@NullMarked
package io.baton.support;

import org.jspecify.annotations.NullMarked;
