package io.baton.support;

/**
 * Hears that a node cannot go on. The engine only reports this. The program that runs the engine
 * decides what follows, such as ending the process.
 */
public interface FatalErrors {
  /** A background thread has found a mistake that waiting will not mend. Must return at once. */
  void refuse(Refusal refusal);

  /** One of the engine's threads has died. Its node would keep batches and never move them. */
  void threadDied(Thread thread, Throwable error);
}
