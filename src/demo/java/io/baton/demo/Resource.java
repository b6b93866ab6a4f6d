package io.baton.demo;

/** Something that must not outlive the run. Closing it twice is harmless. */
@FunctionalInterface
public interface Resource extends AutoCloseable {
  @Override
  void close();
}
