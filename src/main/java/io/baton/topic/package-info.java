/** What users write: the settings, and the routes that are instantiated for each topic. */
@NullMarked
package io.baton.topic;

import org.jspecify.annotations.NullMarked;
