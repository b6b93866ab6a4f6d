package io.baton.route;

import org.apache.camel.CamelContext;

/**
 * The Camel context in which Baton's routes run. It is no bean itself, since an application may
 * have one of its own.
 */
public interface EngineCamel {
  CamelContext context();
}
