package io.baton.fault;

import java.util.Locale;

/** What a trial may have beyond three nodes with default settings, one broker and PostgreSQL. */
enum Feature {
  CLUSTER,
  MARIADB,
  TRANSACTIONAL,
  PER_CALL,
  PER_TRANSACTION,
  SEQUENCE,
  SOURCE_QUEUE,
  /** The nodes are a service with a listener, and have Baton as a library. */
  LISTENER,
  /** The first node runs release 0.1. */
  RELEASE;

  static Feature named(String name) {
    return valueOf(name.toUpperCase(Locale.ROOT).replace('-', '_'));
  }
}
