package io.baton.app;

import io.baton.support.Causes;
import io.baton.support.Refusal;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.diagnostics.FailureAnalysis;
import org.springframework.boot.diagnostics.FailureAnalyzer;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;

/** Reports a start that the user's input stopped as one message, in place of a stack trace. */
@Order(Ordered.HIGHEST_PRECEDENCE + 1)
final class RefusalAnalyzer implements FailureAnalyzer {
  @Override
  public @Nullable FailureAnalysis analyze(Throwable failure) {
    return Causes.find(failure, Refusal.class)
        .map(refusal -> new FailureAnalysis(refusal.problem(), refusal.cure(), failure))
        .orElse(null);
  }
}
