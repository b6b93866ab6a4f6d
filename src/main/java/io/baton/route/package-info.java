/** The route templates and the user's route files: loading, checking, starting and reloading. */
@NullMarked
package io.baton.route;

import org.jspecify.annotations.NullMarked;
