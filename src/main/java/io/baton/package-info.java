/** Baton. No Java class in it is an API: users rely on settings, routes, headers, JMX and HTTP. */
@NullMarked
package io.baton;

import org.jspecify.annotations.NullMarked;
