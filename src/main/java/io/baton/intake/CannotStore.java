package io.baton.intake;

/** This node cannot store for now, and returns the intake's messages to the broker. */
final class CannotStore extends RuntimeException {}
