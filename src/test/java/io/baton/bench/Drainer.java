package io.baton.bench;

import io.baton.demo.Sent;
import java.util.List;

/** A consumer whose speed is measured. */
interface Drainer {
  /** Stops consuming, and puts these messages in the broker. */
  void fill(List<Sent> backlog) throws Exception;

  /** Consumes, and returns when the whole backlog has been through the handler. */
  void drain() throws Exception;
}
