package io.baton.route;

import java.util.Optional;

/** A way to succeed without the work being done. The effect reads on from the name of its step. */
record Loss(String effect, String cure) {
  static Optional<Loss> when(boolean applies, String effect, String cure) {
    return applies ? Optional.of(new Loss(effect, cure)) : Optional.empty();
  }
}
