package io.baton.support;

import org.jspecify.annotations.Nullable;

/** A reason not to run that waiting will not mend. The user sees its text, and no stack trace. */
public final class Refusal extends RuntimeException {
  private final String problem;
  private final String cure;

  public Refusal(String problem, String cure) {
    this(problem, cure, null);
  }

  public Refusal(String problem, String cure, @Nullable Throwable cause) {
    super(problem + " " + cure, cause);
    this.problem = problem;
    this.cure = cure;
  }

  public String problem() {
    return problem;
  }

  public String cure() {
    return cure;
  }
}
